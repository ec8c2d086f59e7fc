# A truncated SVD of the shifted positive PMI matrix.
corpus: text8
output: runs/svd
model: svd
probes: [china, one, computer]
