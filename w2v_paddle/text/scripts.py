"""Unicode's rules for finding words and characters. Text that is all ASCII never needs them."""

import unicodedata
from functools import partial
from typing import Literal

import regex

_CURLY = "’‘ʼ´＇"
_APOSTROPHES = regex.compile(f"[{_CURLY}]")
# DI: soft hyphens, direction marks and the like; not the joiners, which Persian and Sinhala spell with.
_INVISIBLE = regex.compile(r"[\p{DI}--[\u200b-\u200d]]+", regex.V1)
_NOT_OF_A_WORD = regex.compile(rf"[^\p{{L}}\p{{N}}\p{{M}}_' \n{_CURLY}\p{{DI}}]+|\u200b")
_LOOSE_MARKS = regex.compile(r"(?<![^ \n'])[\p{M}\u200c\u200d]+|[\u200c\u200d]+(?![^ \n'])")
_KANA = regex.compile(r"\p{Hiragana}[\p{Hiragana}ー]*|\p{Katakana}[\p{Katakana}ー]*")
_HAN = regex.compile(r"(\p{Han}+)")
_CHARACTER = regex.compile(r"(?=[^\s\ufeff])\X|\n")


def _replace(pattern: regex.Pattern[str], new: str, text: str) -> str:
    """With the GIL held: freeing it at every match makes threads far slower."""
    return pattern.sub(new, text, concurrent=False)


def _normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """A line at a time, since a line that is normal already is passed over far more quickly."""
    return "\n".join(map(partial(unicodedata.normalize, form), text.split("\n")))


def normal_form(text: str, lowercase: bool) -> str:
    """One spelling for what readers take as the same: ligatures, full-width forms, curly apostrophes."""
    text = _normalized("NFKC", _replace(_INVISIBLE, "", _replace(_APOSTROPHES, "'", text)))
    if not lowercase:
        return text
    # Turkish İ lower-cases to an i with a second dot.
    return _normalized("NFC", text.lower().replace("i\u0307", "i"))


def _space_han(text: str) -> str:
    runs = _HAN.split(text, concurrent=False)
    if len(runs) > 1:
        from rjieba import cut

        runs[1::2] = " ".join(cut("\n".join(runs[1::2]))).split(" \n ")  # one call, which frees the GIL
    return " ".join(runs)


def space_words(text: str, lowercase: bool) -> str:
    """The text with spaces in place of all that is neither a word, an apostrophe nor a line's end."""
    # Symbols go first, or ™ would turn into letters; and again after, since ½ turns into 1⁄2.
    text = normal_form(_replace(_NOT_OF_A_WORD, " ", text), lowercase)
    text = _replace(_KANA, r" \g<0> ", _replace(_NOT_OF_A_WORD, " ", text))
    return _replace(_LOOSE_MARKS, "", _space_han(text))


def space_characters(text: str) -> str:
    """The text with a space between its characters, each of which keeps its combining marks."""
    return " ".join(_CHARACTER.findall(_normalized("NFC", text), concurrent=False))
