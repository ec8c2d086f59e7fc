"""How text is cut into tokens. A run stores its tokenizer, so that queries are cut as the corpus was."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from w2v_paddle.errors import InputError, did_you_mean

KINDS = ("words", "whitespace", "delimiter", "characters", "callable")
BLANKS = " \t\v\f"  # ASCII only: a no-break space may be part of a token
PHRASE_JOINER = "_"

_NOT_OF_ASCII_WORDS = "".join(re.findall(r"[^\w'\r\n]", bytes(range(128)).decode()))
_PUNCTUATION_OFF = dict.fromkeys(map(ord, _NOT_OF_ASCII_WORDS), " ")
_BLANKS_OFF = dict.fromkeys(map(ord, BLANKS), " ")
_OUTER_APOSTROPHE = re.compile(r"'(?:(?<![^ \n']')|(?![^ \n']))")


@dataclass(frozen=True)
class Tokenizer:
    kind: str = "words"
    lowercase: bool = True
    delimiter: str = ","
    stop_words: frozenset[str] = field(default=frozenset(), repr=False)
    phrases: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False)
    function: Callable[[str], Iterable[Any]] | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"There is no tokenizer {self.kind!r}.{did_you_mean(self.kind, KINDS)}")

    def __call__(self, text: str) -> list[str]:
        """The tokens of a text, exactly as training saw them."""
        tokens = []
        for line in text.replace("\r", "\n").split("\n"):
            tokens += self.finish(self.split(line))
        return tokens

    def finish(self, sentence: Iterable[str]) -> list[str]:
        """A sentence's tokens with stop words left out and phrases joined."""
        kept = [token for token in sentence if token and token not in self.stop_words]
        return self._join_phrases(kept) if self.phrases else kept

    def normalize(self, word: str) -> str:
        """The form under which one typed word is looked up."""
        if self.kind == "words" and not word.isascii():
            from w2v_paddle.text.scripts import normal_form

            return normal_form(word, self.lowercase)
        return word.lower() if self.lowercase else word

    def split(self, line: str) -> list[str]:
        """The tokens of one line, before stop words and phrases. Some may be empty."""
        if self.kind == "delimiter":
            return [self.normalize(item.strip()) for item in line.split(self.delimiter)]
        if self.kind != "callable":
            return self.space_out(line).split(" ")
        if self.function is None:
            raise InputError(
                "These vectors were trained with a Python function as tokenizer, which a run cannot store. "
                "Pass token lists, or set `vectors.tokenizer = vectors.tokenizer.using(function)`."
            )
        tokens = self.function(line) if line.strip() else []
        if isinstance(tokens, str | bytes) or not isinstance(tokens, Iterable):
            raise InputError(f"The tokenizer function gave {tokens!r:.40}. It must return a list of tokens.")
        return [self.normalize(str(token)) for token in tokens]

    def using(self, function: Callable[[str], Iterable[Any]]) -> "Tokenizer":
        """This tokenizer with its Python function supplied again."""
        return Tokenizer("callable", self.lowercase, self.delimiter, self.stop_words, self.phrases, function)

    @property
    def separators(self) -> str:
        """The ASCII characters that are never part of a token, whatever stands around them."""
        return _NOT_OF_ASCII_WORDS if self.kind == "words" else BLANKS

    @property
    def breaks(self) -> list[str]:
        """Where a text can be cut without changing its tokens, best first."""
        if self.kind == "delimiter":
            return ["\n", "\r", self.delimiter]
        punctuation = {"words": "。，" + self.separators, "characters": "。，"}
        return [*"\n\r \t", *punctuation.get(self.kind, "")]

    def space_out(self, text: str) -> str:
        """Lines of tokens between spaces, for the kinds whose tokens hold none. Many lines cost one call."""
        if self.kind == "words":
            if text.isascii():
                text = self.normalize(text.translate(_PUNCTUATION_OFF))
            else:
                from w2v_paddle.text.scripts import space_words

                text = space_words(text, self.lowercase)
            return _OUTER_APOSTROPHE.sub(" ", text)
        if self.kind == "characters":
            from w2v_paddle.text.scripts import space_characters

            return space_characters(self.normalize(text))
        return self.normalize(text.translate(_BLANKS_OFF))

    def _join_phrases(self, tokens: list[str]) -> list[str]:
        joined: list[str] = []
        free = False  # whether the last token may still start a phrase
        for token in tokens:
            free = not (free and (joined[-1], token) in self.phrases)
            joined.append(token if free else joined.pop() + PHRASE_JOINER + token)
        return joined

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "lowercase": self.lowercase,
            "delimiter": self.delimiter,
            "stop_words": sorted(self.stop_words),
            "phrases": [list(pair) for pair in sorted(self.phrases)],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Tokenizer":
        phrases = frozenset((first, second) for first, second in stored["phrases"])
        return cls(
            stored["kind"], stored["lowercase"], stored["delimiter"], frozenset(stored["stop_words"]), phrases
        )
