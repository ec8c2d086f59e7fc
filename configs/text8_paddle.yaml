# Skip-gram on Paddle's autograd alone. Whole windows make a batch two small matrix products.
# SGD sums the steps of a batch, so its size follows from how often the most frequent words occur.
corpus: text8
output: runs/text8_paddle
engine: paddle
optimizer: sgd
batch_of: windows
lr: 0.05
epochs: 4
probes: [china, one, computer]
