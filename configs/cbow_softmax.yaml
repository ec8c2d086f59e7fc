# CBOW with the exact softmax. Each example scores every word, so keep the vocabulary and the corpus small.
corpus: text8
output: runs/cbow_softmax
model: cbow
loss: softmax
corpus_size: small
max_vocab: 5000
epochs: 5
probes: [china, one, computer]
