"""Skip-gram and CBOW: two ways to make a window's inputs, over the same tables and losses."""

from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import Tensor, nn

from w2v_paddle.config import POSITION_RATE, Config, configure
from w2v_paddle.models import losses
from w2v_paddle.models.base import WordModel, table, with_gradient_of
from w2v_paddle.text.subwords import Bags


def mean_of(total: Tensor, count: Any) -> Tensor:
    """Each member takes the mean's whole step, as in word2vec and fastText. Its share scores less."""
    return with_gradient_of(total / count, total)


class Word2Vec(WordModel):
    """`embedding` holds the word vectors, and with `bags` the n-grams' rows after them."""

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        init_scale: float = 0.1,
        *,
        loss: str = "negative",
        bags: Bags | None = None,
        input_rows: int | None = None,
    ) -> None:
        super().__init__()
        self.loss, self.bags = configure(loss=loss).loss, bags
        uniform = nn.initializer.Uniform(-init_scale, init_scale)
        self.embedding = table(bags.table_rows if bags else input_rows or vocab_size, embedding_size, uniform)
        self.embedding_out = table(vocab_size, embedding_size, uniform)
        if self.loss == "sampled_softmax":
            self.bias = table(vocab_size, 1, nn.initializer.Constant(0))

    @classmethod
    def for_settings(cls, vocab_size: int, input_rows: int, config: Config, bags: Bags | None) -> "Word2Vec":
        positions: dict[str, Any] = {"window": config.window} if config.position_weights else {}
        return cls(vocab_size, config.dim, loss=config.loss, bags=bags, **positions)

    def settings(self) -> dict[str, Any]:
        return {"model": self.name, "loss": self.loss, "subwords": self.bags is not None}

    def encode(self, words: Tensor) -> Tensor:
        """A vector for each id: its row, or the mean of its row and its n-grams' rows."""
        if self.bags is None:
            return self.rows(self.embedding, words)
        sizes, members = self.bags.of(words.numpy().ravel())
        owners = paddle.to_tensor(np.repeat(np.arange(sizes.size), sizes))
        totals = paddle.geometric.segment_sum(self.rows(self.embedding, paddle.to_tensor(members)), owners)
        return mean_of(totals, paddle.to_tensor(sizes[:, None], "float32")).reshape([*words.shape, -1])

    def inputs(self, context: Tensor, before: Tensor) -> Tensor:
        """(windows, inputs, dim): what predicts each window's centre."""
        raise NotImplementedError

    def window_loss(
        self,
        context: Tensor,
        before: Tensor,
        outputs: Tensor,
        signs: Tensor,
        noise: Tensor | None = None,
        noise_shares: Tensor | None = None,
    ) -> Tensor:
        """The mean loss of a batch of windows; see `data.batches.Windows` for the arguments."""
        hidden = self.inputs(context, before)
        if self.loss == "softmax":
            return losses.softmax(hidden, self.embedding_out.weight, outputs[:, 0])
        if self.loss == "sampled_softmax":
            words = paddle.concat([outputs[:, 0], noise])
            rows, biases = self.rows(self.embedding_out, words), self.rows(self.bias, words)
            return losses.sampled_softmax(hidden, rows, biases, outputs[:, 0], noise, noise_shares)
        loss = losses.binary(hidden, self.rows(self.embedding_out, outputs), signs)
        # A whole path is one example, whose loss is -log p(centre); each negative is one of its own.
        return loss * outputs.shape[1] if self.loss == "hierarchical" else loss

    def forward(self, *windows: Tensor) -> Any:
        return self.window_loss(*windows)


class SkipGram(Word2Vec):
    """Each word of a window predicts the centre."""

    name = "skipgram"

    def inputs(self, context: Tensor, before: Tensor) -> Tensor:
        return self.encode(context)

    def forward(self, target: Tensor, context: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        """The one-pair case: the probability that each pair is real, and the mean cross-entropy."""
        products = self.encode(target.flatten()) * self.rows(self.embedding_out, context.flatten())
        logits = products.sum(axis=1)
        loss = F.binary_cross_entropy_with_logits(logits, label.flatten().astype(logits.dtype))
        return F.sigmoid(logits), loss


class CBOW(Word2Vec):
    """The mean of a window predicts the centre. With `window`, each position learns its own weights."""

    name = "cbow"

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        init_scale: float = 0.1,
        *,
        window: int = 0,
        **options: Any,
    ) -> None:
        super().__init__(vocab_size, embedding_size, init_scale, **options)
        self.window = window
        if window:
            self.positions = table(2 * window, embedding_size, nn.initializer.Constant(1))

    def settings(self) -> dict[str, Any]:
        positions = (
            {"position_weights": True, "window": self.window} if self.window else {"position_weights": False}
        )
        return super().settings() | positions

    def inputs(self, context: Tensor, before: Tensor) -> Tensor:
        words = self.encode(context)
        if self.window:
            weights = self.positions(self.window - before.unsqueeze(1) + paddle.arange(context.shape[1]))
            words = words * with_gradient_of(weights, weights * POSITION_RATE)
        return mean_of(words.sum(axis=1, keepdim=True), context.shape[1])
