# The classic Paddle tutorial's recipe. Ours differs in two ways:
#   - The negatives are drawn once for a window and shared by its pairs, not drawn for each pair.
#   - Adam is lazy: a step moves only the rows in its batch, not all of both tables.
corpus: text8
output: runs/notebook
min_count: 1
max_tokens: 7800000  # about 4 million once subsampled
sample: 1e-4
sample_rule: paper
window: 3
fixed_window: true
negatives: 4
noise_power: 0
dim: 50
init_scale: 0.1
engine: paddle
batch_of: triples
batch_size: 256
optimizer: adam
lr: 1e-3
lr_schedule: constant
epochs: 2
probes: [china, one, computer]
report_steps: 50000
