# Skip-gram over character n-grams, as in fastText. A word that was never seen, like the last probe, has a vector too.
corpus: text8
output: runs/subwords
subwords: true
min_ngram: 3
max_ngram: 6
epochs: 5
probes: [china, computer, computerrs]
