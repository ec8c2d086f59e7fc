# CBOW with the exact softmax. Each example scores every word, so keep the vocabulary and the corpus small.
corpus: text8
output: runs/cbow_softmax
model: cbow
loss: softmax
corpus_size: tiny
max_vocab: 3000
epochs: 10
probes: [china, one, computer]
