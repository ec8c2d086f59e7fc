"""GloVe (Pennington et al. 2014): a dot product and two biases that fit the log of each count."""

from typing import Any

import paddle
from paddle import Tensor, nn

from w2v_paddle.config import Config
from w2v_paddle.models.base import WordModel, table
from w2v_paddle.text.subwords import Bags


class GloVe(WordModel):
    """A word's vector is the sum of its rows in `embedding` and `embedding_out`."""

    name = "glove"

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        init_scale: float = 0.1,
        *,
        x_max: float = 10,
        alpha: float = 0.75,
    ) -> None:
        super().__init__()
        self.x_max, self.alpha = x_max, alpha
        uniform = nn.initializer.Uniform(-init_scale, init_scale)
        self.embedding, self.embedding_out = (table(vocab_size, embedding_size, uniform) for _ in range(2))
        self.bias, self.bias_out = (table(vocab_size, 1, uniform) for _ in range(2))

    @classmethod
    def for_settings(cls, vocab_size: int, input_rows: int, config: Config, bags: Bags | None) -> "GloVe":
        return cls(vocab_size, config.dim, x_max=config.x_max, alpha=config.alpha)

    def settings(self) -> dict[str, Any]:
        return {"model": self.name, "x_max": self.x_max, "alpha": self.alpha}

    def forward(self, word: Tensor, context: Tensor, count: Tensor) -> Tensor:
        """The mean weighted squared miss of some cells of the co-occurrence matrix."""
        products = (self.rows(self.embedding, word) * self.rows(self.embedding_out, context)).sum(axis=1)
        biases = (self.rows(self.bias, word) + self.rows(self.bias_out, context)).flatten()
        weights = paddle.clip(count / self.x_max, max=1) ** self.alpha
        return (0.5 * weights * (products + biases - count.log()) ** 2).mean()

    def adagrad(self, lr: float) -> paddle.optimizer.Adagrad:
        """Plain AdaGrad comes close to GloVe's own at a rate of 1, with sums that start at 1 / lr²."""
        vectors = [self.embedding.weight, self.embedding_out.weight]
        others = [weight for weight in self.parameters() if not any(weight is known for known in vectors)]
        groups = [
            {"params": weights, "learning_rate": 1 / lr, "initial_accumulator_value": start}
            for weights, start in ((vectors, lr**-2), (others, 1.0))
        ]
        return paddle.optimizer.Adagrad(lr, parameters=groups)
