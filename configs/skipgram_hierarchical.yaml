# Skip-gram with hierarchical softmax: a word is a path of yes-or-no choices down a Huffman tree.
corpus: text8
output: runs/skipgram_hierarchical
model: skipgram
loss: hierarchical
probes: [china, one, computer]
