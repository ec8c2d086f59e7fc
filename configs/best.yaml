# The most accurate recipe found for 100 MB of English.
# The inputs, made of subwords, learn how words are built; the outputs, predicted from a wide window, learn
# what they are about. Each vector is the sum of the two, once both are centred and of length one.
corpus: text8
output: runs/best
model: cbow
subwords: true
dim: 192
window: 20
negatives: 17
epochs: 5
add_outputs: true
subtract_mean: true
unit_length: true
probes: [china, one, computer]
