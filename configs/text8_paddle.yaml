# Skip-gram on Paddle's autograd alone. Whole windows make a batch two small matrix products.
corpus: text8
output: runs/text8_paddle
engine: paddle
optimizer: sgd
batch_of: windows
batch_size: 512
lr: 0.05
epochs: 4
probes: [china, one, computer]
