"""The `paddle.nn.Layer` classes: the definition of each objective."""

from w2v_paddle.errors import import_paddle

import_paddle()

from w2v_paddle.models.base import LAYERS, WordModel  # noqa: E402
from w2v_paddle.models.doc2vec import Doc2Vec  # noqa: E402
from w2v_paddle.models.glove import GloVe  # noqa: E402
from w2v_paddle.models.word2vec import CBOW, SkipGram  # noqa: E402

__all__ = ["CBOW", "LAYERS", "Doc2Vec", "GloVe", "SkipGram", "WordModel"]
