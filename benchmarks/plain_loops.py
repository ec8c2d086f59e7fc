"""Peers that no library offers: the Paddle loop and the SciPy script that one would write by hand."""

from collections import Counter
from pathlib import Path

import numpy as np


def read(path, sample=1e-4):
    """The words, and the ids that subsampling keeps."""
    tokens = Path(path).read_text().split()
    words, counts = zip(*(pair for pair in Counter(tokens).most_common() if pair[1] >= 5), strict=True)
    index = {word: number for number, word in enumerate(words)}
    ids = np.array([index[token] for token in tokens if token in index])
    ratio = sample * sum(counts) / np.array(counts)
    kept = np.random.default_rng(0).random(ids.size) < (np.sqrt(ratio) + ratio)[ids]
    return list(words), np.array(counts), ids[kept]


def svd(path, window=5):
    from scipy.sparse import coo_array
    from sklearn.utils.extmath import randomized_svd

    words, _, ids = read(path)
    shape = len(words), len(words)
    pairs = sum(
        coo_array((np.full(ids.size - d, window + 1 - d, np.float32), (ids[:-d], ids[d:])), shape).tocsr()
        for d in range(1, window + 1)
    )
    pairs = (pairs + pairs.T).tocoo()
    sums = pairs.sum(axis=1)
    smoothed = sums**0.75 / (sums**0.75).sum()
    pairs.data = np.maximum(np.log(pairs.data / sums[pairs.row] / smoothed[pairs.col]), 0)
    pairs.eliminate_zeros()
    return words, randomized_svd(pairs.tocsr(), 100, random_state=0)[0]


def paddle_loop(path, loss, optimizer, batch_size, epochs, window=5):
    """Skip-gram on shuffled pairs, or CBOW for the exact softmax, with sparse tables."""
    import paddle
    import paddle.nn.functional as F
    from paddle import nn

    words, counts, ids = read(path)
    random, noise_words = (
        np.random.default_rng(0),
        np.repeat(np.arange(len(words)), (counts**0.6).astype(int)),
    )
    start = nn.initializer.Uniform(-0.01, 0.01)
    inputs = nn.Embedding(len(words), 100, sparse=True, weight_attr=start)
    outputs = nn.Embedding(len(words), 100, sparse=loss != "softmax", weight_attr=start)
    outputs = nn.HSigmoidLoss(100, len(words)) if loss == "hierarchical" else outputs
    parameters = inputs.parameters() + outputs.parameters()
    if optimizer == "sgd":  # the same step for an example as ours
        rate = {"negative": 0.05 * 6, "hierarchical": 0.025}[loss] * batch_size
        stepper = paddle.optimizer.SGD(rate, parameters=parameters)
    else:
        stepper = paddle.optimizer.Adam(0.01, parameters=parameters, lazy_mode=True)
    offsets = np.delete(np.arange(-window, window + 1), window)
    spans = np.lib.stride_tricks.sliding_window_view(ids, 2 * window + 1)
    contexts, centres = spans[:, offsets + window], spans[:, window]

    def examples():
        if loss == "softmax":
            return contexts, centres
        near = abs(offsets) <= random.integers(1, window + 1, (centres.size, 1))
        return contexts[near], np.repeat(centres, near.sum(axis=1))

    def loss_of(hidden, centre):
        if loss == "softmax":
            return F.cross_entropy(paddle.matmul(hidden.mean(1), outputs.weight, transpose_y=True), centre)
        if loss == "hierarchical":
            return outputs(hidden, centre.unsqueeze(1)).mean()
        if loss == "sampled_softmax":
            noise = outputs(paddle.to_tensor(random.choice(noise_words, 64)))
            scores = [
                (hidden * outputs(centre)).sum(1, keepdim=True),
                paddle.matmul(hidden, noise, False, True),
            ]
            return F.cross_entropy(paddle.concat(scores, 1), paddle.zeros_like(centre))
        noise = paddle.to_tensor(random.choice(noise_words, (len(centre), 5)))
        rows = outputs(paddle.concat([centre.unsqueeze(1), noise], 1))
        signs = paddle.to_tensor([1.0] + [-1.0] * 5)
        return -F.log_sigmoid(paddle.matmul(rows, hidden.unsqueeze(2)).squeeze(2) * signs).mean()

    for _ in range(epochs):
        context, centre = examples()
        for batch in np.array_split(random.permutation(centre.size), max(1, centre.size // batch_size)):
            loss_of(inputs(paddle.to_tensor(context[batch])), paddle.to_tensor(centre[batch])).backward()
            stepper.step()
            stepper.clear_grad(set_to_zero=False)
    return words, inputs.weight.numpy()


def save(words, matrix):
    with Path("out").open("wb") as file:
        file.write(b"%d %d\n" % matrix.shape)
        for word, row in zip(words, matrix.astype(np.float32), strict=True):
            file.write(word.encode() + b" " + row.tobytes())
