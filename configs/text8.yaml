# Skip-gram on text8 (100 MB of Wikipedia, downloaded once), with the best defaults.
# What is left out follows from the model and the corpus, so changing `model` alone compares the methods.
# For skip-gram here that is: window 5, 5 negatives, sample 1e-4, 10 epochs, lr 0.05.
corpus: text8
output: runs/text8
model: skipgram
dim: 100
min_count: 5
probes: [china, one, computer]
export: [tsv]
