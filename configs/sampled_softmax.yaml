# The classic tutorial's sampled softmax. Ours drops rare words where it has one row for them all,
# and draws its 64 noise words by their counts where it goes by their ranks.
corpus: text8
output: runs/sampled_softmax
loss: sampled_softmax
max_vocab: 10000
dim: 100
init_scale: 1
window: 1
negatives: 64
noise_power: 1
batch_size: 128
optimizer: adagrad
lr: 1.0
initial_accumulator: 1638  # the tutorial's 0.1 is for the mean loss of 128 examples, and ours is for the sum
lr_schedule: constant
epochs: 2
unit_length: true
probes: [china, one, computer]
