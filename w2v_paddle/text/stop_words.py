"""Words that a tokenizer leaves out."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from w2v_paddle.decoding import decode
from w2v_paddle.errors import InputError
from w2v_paddle.text.tokenizer import Tokenizer

_ENGLISH = """
    a an the this that these those some any each every all both either neither few more most
    other such own same
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how
    am is are was were be been being have has had having do does did doing
    will would shall should can could may might must
    about above after against among at before below between by down during for from in into of off on onto
    out over through to under until up upon with within without
    and but or nor so if because as while than though although whether
    no not only very too also just then there here again once further now
    i'm i've i'd i'll you're you've you'd you'll he's he'd he'll she's she'd she'll it's
    we're we've we'd we'll they're they've they'd they'll that's there's what's who's let's
    isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't
    won't wouldn't shouldn't can't cannot couldn't mustn't
"""
ENGLISH = frozenset(_ENGLISH.split())


def _expand(entry: str, alone: bool, tokenizer: Tokenizer) -> Iterator[str]:
    path = Path(entry)
    if entry.lower() == "english":
        yield from ENGLISH | {word.capitalize() for word in ENGLISH}
    elif path.suffix.lower() in (".txt", ".csv") or ((alone or len(path.parts) > 1) and path.is_file()):
        if not path.expanduser().is_file():
            raise InputError(f"There is no stop-word file {entry}. Check the path.")
        with path.expanduser().open("rb") as file:
            text = "".join(decode(file, entry, remedy="Save it as UTF-8."))
        # The words tokenizer makes no token with a space or a comma, so there they can only part entries.
        yield from text.replace(",", " ").split() if tokenizer.kind == "words" else text.splitlines()
    elif alone and get_close_matches(entry.lower(), ["english"], cutoff=0.85):
        raise InputError(f"There is no list of stop words {entry!r}. Did you mean english?")
    else:
        yield entry


def stop_words(entries: Sequence[str], tokenizer: Tokenizer) -> frozenset[str]:
    """The words that the `stop_words` setting stands for, spelt as the tokenizer spells them."""
    words = (word for entry in entries for word in _expand(entry, len(entries) == 1, tokenizer))
    return frozenset(tokenizer.normalize(word.strip()) for word in words) - {""}
