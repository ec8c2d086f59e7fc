# GloVe with the sizes of Stanford's demo: window 15, x_max 10, 15 epochs.
corpus: text8
output: runs/glove
model: glove
probes: [china, one, computer]
