"""How inputs are scored against outputs. `hidden` is (windows, inputs, dim); each result is a mean."""

import paddle
import paddle.nn.functional as F
from paddle import Tensor

_LEFT_OUT = -1e30  # a logit that adds nothing to a softmax


def binary(hidden: Tensor, outputs: Tensor, signs: Tensor) -> Tensor:
    """Cross-entropy of yes or no, over every input and output. Unused outputs, of sign 0, count as 0."""
    signs = signs.unsqueeze(1)
    margins = paddle.matmul(hidden, outputs, transpose_y=True) * signs
    return -(F.log_sigmoid(margins) * signs.abs()).mean()


def _cross_entropy(logits: Tensor, right: Tensor) -> Tensor:
    return F.cross_entropy(logits.flatten(0, 1), right.repeat_interleave(logits.shape[1]))


def softmax(hidden: Tensor, table: Tensor, centre: Tensor) -> Tensor:
    return _cross_entropy(paddle.matmul(hidden, table, transpose_y=True), centre)


def sampled_softmax(
    hidden: Tensor, outputs: Tensor, biases: Tensor, centre: Tensor, noise: Tensor, noise_shares: Tensor
) -> Tensor:
    """Softmax whose denominator is estimated from noise words (Jean et al. 2015).

    `outputs` and `biases` hold the centres' rows, then the noise's. The centre's own term is known, so it
    takes no correction, and draws of it are left out: the estimate then has no bias.
    """
    size = centre.shape[0]
    centre_rows, noise_rows = outputs[:size], outputs[size:]
    centre_biases, noise_biases = biases[:size], biases[size:]
    right = paddle.matmul(hidden, centre_rows.unsqueeze(2)) + centre_biases.unsqueeze(1)
    correction = paddle.log(noise_shares * noise.shape[0])
    wrong = paddle.matmul(hidden, noise_rows, transpose_y=True) + (noise_biases.flatten() - correction)
    wrong += (centre.unsqueeze(1) == noise).astype("float32").unsqueeze(1) * _LEFT_OUT
    return _cross_entropy(paddle.concat([right, wrong], axis=2), paddle.zeros_like(centre))
