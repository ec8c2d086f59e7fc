"""Paragraph vectors (Le and Mikolov 2014): a document is one more input in each of its windows."""

from typing import Any

from paddle import Tensor

from w2v_paddle.config import Config, configure
from w2v_paddle.models.word2vec import Word2Vec, mean_of
from w2v_paddle.text.subwords import Bags


class Doc2Vec(Word2Vec):
    """`embedding` holds the documents' rows after the words'. In dbow each predicts; in dm, their mean."""

    name = "doc2vec"

    def __init__(
        self, vocab_size: int, embedding_size: int, documents: int, *, doc_model: str = "dbow", **options: Any
    ) -> None:
        super().__init__(vocab_size, embedding_size, input_rows=vocab_size + documents, **options)
        self.doc_model = configure(model=self.name, doc_model=doc_model).doc_model

    @classmethod
    def for_settings(cls, vocab_size: int, input_rows: int, config: Config, bags: Bags | None) -> "Doc2Vec":
        return cls(
            vocab_size, config.dim, input_rows - vocab_size, doc_model=config.doc_model, loss=config.loss
        )

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"doc_model": self.doc_model}

    def inputs(self, context: Tensor, before: Tensor) -> Tensor:
        rows = self.encode(context)
        return mean_of(rows.sum(axis=1, keepdim=True), context.shape[1]) if self.doc_model == "dm" else rows
