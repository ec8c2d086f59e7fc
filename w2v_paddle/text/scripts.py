"""Unicode's rules for finding words and characters. Text that is all ASCII never needs them."""

import unicodedata

import regex

_APOSTROPHES = regex.compile("[’‘ʼ´＇]")
# Soft hyphens, direction marks and variation selectors; not the joiners, which Persian and Sinhala spell with.
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}--[\u200b-\u200d]]+", regex.V1)
_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}_'\u200c\u200d \n]+")
_LOOSE_MARKS = regex.compile(r"(?<![^ \n'])[\p{M}\u200c\u200d]+|[\u200c\u200d]+(?![^ \n'])")
_UNSPACED = regex.compile(r"(\p{Han}+)|\p{Hiragana}[\p{Hiragana}ー]*|\p{Katakana}[\p{Katakana}ー]*")
_CHARACTER = regex.compile(r"(?=[^\s\ufeff])\X|\n")


def normal_form(text: str, lowercase: bool) -> str:
    """One spelling for what readers take as the same: ligatures, full-width forms, curly apostrophes."""
    text = _INVISIBLE.sub("", _APOSTROPHES.sub("'", text))
    text = unicodedata.normalize("NFKC", text)
    if not lowercase:
        return text
    # Turkish İ lower-cases to an i with a second dot.
    return unicodedata.normalize("NFC", text.lower().replace("i\u0307", "i"))


def _cut_unspaced(run: regex.Match[str]) -> str:
    if not run[1]:
        return f" {run[0]} "
    import rjieba

    return f" {' '.join(rjieba.cut(run[1]))} "


def space_words(text: str, lowercase: bool) -> str:
    """The text with spaces in place of all that is neither a word, an apostrophe nor a line's end."""
    text = _INVISIBLE.sub("", _APOSTROPHES.sub("'", text))
    # Symbols go first, or ™ would turn into letters; and again after, since ½ turns into 1⁄2.
    text = normal_form(_NOT_OF_A_WORD.sub(" ", text), lowercase)
    return _LOOSE_MARKS.sub("", _UNSPACED.sub(_cut_unspaced, _NOT_OF_A_WORD.sub(" ", text)))


def space_characters(text: str) -> str:
    """The text with a space between its characters, each of which keeps its combining marks."""
    return " ".join(_CHARACTER.findall(unicodedata.normalize("NFC", text)))
