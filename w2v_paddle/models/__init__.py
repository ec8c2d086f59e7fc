"""The `paddle.nn.Layer` classes: the definition of each objective."""

from w2v_paddle.errors import import_paddle

import_paddle()

from w2v_paddle.models.word2vec import CBOW, SkipGram, Word2Vec  # noqa: E402

__all__ = ["CBOW", "SkipGram", "Word2Vec"]
