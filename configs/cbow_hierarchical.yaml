# CBOW with hierarchical softmax: a word is a path of yes-or-no choices down a Huffman tree.
corpus: text8
output: runs/cbow_hierarchical
model: cbow
loss: hierarchical
probes: [china, one, computer]
