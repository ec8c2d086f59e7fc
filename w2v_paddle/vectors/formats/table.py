"""What every reader finds, and the checks that make `Vectors` of it."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from w2v_paddle.console import warn
from w2v_paddle.errors import InputError
from w2v_paddle.text.subwords import Subwords
from w2v_paddle.text.tokenizer import Tokenizer
from w2v_paddle.vectors.word_vectors import Vectors

_CASED_SHARE = 0.01  # a lower-cased vocabulary may still hold a few tokens like <UNK>


@dataclass(frozen=True)
class Source:
    """A file being read, and what was asked of it."""

    name: str
    limit: int | None
    encoding: str

    def decode(self, tokens: list[bytes]) -> list[str]:
        """word2vec cuts long words inside a character. Such bytes are spelt out, to keep words distinct."""
        with suppress(UnicodeError):
            if len(words := b"\n".join(tokens).decode(self.encoding).split("\n")) == len(tokens):
                return words
        words = [token.decode(self.encoding, "backslashreplace") for token in tokens]
        wide = [(token, word) for token, word in zip(tokens, words, strict=True) if not token.isascii()]
        broken = [word for token, word in wide if word != token.decode(self.encoding, "ignore")]
        in_the_middle = [word for word in broken if not word[:-2].endswith("\\x")]
        if len(in_the_middle) > len(wide) - len(broken):
            raise InputError(
                f"The words of {self.name} are not {self.encoding}, as in {in_the_middle[0]}. "
                "Give their encoding, such as gbk or cp1252."
            )
        if broken:
            warn(
                f"{self.name}: {len(broken):,} of the words are cut inside a character or are not "
                f"{self.encoding}. Their bytes are spelt out, as in {broken[0]}."
            )
        return words

    def check_count(self, promised: int, found: int) -> None:
        if found != min(promised, self.limit or promised):
            warn(f"{self.name}: the header promises {promised:,} rows, and {found:,} follow. All were read.")

    def vectors(
        self,
        words: list[str],
        matrix: np.ndarray,
        tokenizer: Tokenizer | None = None,
        subwords: Subwords | None = None,
        ngram_matrix: np.ndarray | None = None,
    ) -> Vectors:
        if not words:
            raise InputError(f"{self.name} holds no vectors. Fetch or write it again.")
        if not np.isfinite([matrix.min(), matrix.max()]).all():
            word = words[int(np.isfinite(matrix).all(axis=1).argmin())]
            raise InputError(f"{self.name}: the vector of {word!r} holds NaN or infinity. Remove that row.")
        if repeats := len(words) - len(set(words)):
            first: dict[str, int] = {}
            again = [word for row, word in enumerate(words) if first.setdefault(word, row) != row]
            warn(
                f"{self.name}: {repeats:,} of the rows repeat a word, such as {again[0]!r}. The first stays."
            )
            words, matrix = list(first), matrix[list(first.values())]
        if tokenizer is None:
            sample = words[:10_000]
            tokenizer = Tokenizer(
                lowercase=sum(word != word.lower() for word in sample) <= _CASED_SHARE * len(sample)
            )
        return Vectors(words, matrix, tokenizer=tokenizer, subwords=subwords, ngram_matrix=ngram_matrix)
