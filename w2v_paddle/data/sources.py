"""From what the `corpus` setting names to a list of files, in a stable order."""

# ruff: noqa: PTH110, PTH111, PTH112, PTH207
# What users give may be any text, at which pathlib raises and os.path does not.

import glob
import io
import os
import re
import sys
import sysconfig
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path, PurePath
from typing import IO, Any

from w2v_paddle.compression import decompressed, plain_suffix
from w2v_paddle.console import note
from w2v_paddle.download import fetch, is_url
from w2v_paddle.errors import InputError, did_you_mean

TEXT8_URL = "https://dataset.bj.bcebos.com/word2vec/text8.txt"
KNOWN_NAMES = ("text8", "python-stdlib")

_SYSTEM_FILE = re.compile(
    r"\..*|~\$.*|.*~|__macosx|__pycache__|e?h?thumbs\.db|desktop\.ini|icon\r|_success|_(common_)?metadata",
    re.I,
)
_MEDIA = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|webp|ico|svg|mp[34]|wav|flac|ogg|avi|mov|mkv|lnk)")
_UNREADABLE = re.compile(r"\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|html?|tar|tgz|7z|rar|zst|zip)")
_NOT_STANDARD_SOURCE = re.compile(r"(site|dist)-packages|tests?|idle_test|config-.*|_sysconfigdata.*")
_LIKE_A_PATH = re.compile(
    r"[^\n]{1,255}\.(txt|[ct]sv|jsonl?|parquet|xml|gz|bz2|xz|zip)|(\.{0,2}|~)/\S+|\S*/\S*\*\S*|\*\S*", re.I
)


@dataclass(frozen=True)
class Source:
    name: str
    open_raw: Callable[[], AbstractContextManager[IO[bytes]]]
    file: Path | None  # the regular file that holds it; none for a pipe, which can be read only once
    size: int = 0  # in bytes, as stored
    span: range | None = None  # of those bytes, if it is a part of a plain text file

    def part(self, start: int, stop: int) -> "Source":
        return replace(self, size=stop - start, span=range(start, stop))

    @cached_property
    def suffix(self) -> str:
        return plain_suffix(self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.open_raw() as raw, decompressed(raw, self.name) as content:
            yield content


def _is_location(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    named = item in ("-", *KNOWN_NAMES) or (is_url(item) and " " not in item)
    return named or bool(_LIKE_A_PATH.fullmatch(item)) or os.path.exists(item)


def locations(corpus: Any) -> list[str | os.PathLike[str]] | None:
    """The paths, patterns, URLs and names that `corpus` gives, or None if it is the data itself."""
    if isinstance(corpus, str | os.PathLike):
        return [corpus]
    if isinstance(corpus, list | tuple) and corpus:
        # Half is enough, so that a mistyped path is reported and not trained on.
        first = corpus[:100]
        if 2 * sum(map(_is_location, first)) >= len(first):
            return list(corpus)
    return None


def _walk(folder: Path, unwanted: re.Pattern[str], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link back up
        return
    for path in sorted(folder.iterdir(), key=attrgetter("name")):
        if not unwanted.fullmatch(path.name):
            yield from _walk(path, unwanted, (*above, real)) if path.is_dir() else [path]


def _standard_library() -> list[Path]:
    files = _walk(Path(sysconfig.get_path("stdlib")), _NOT_STANDARD_SOURCE)
    return [path for path in files if path.suffix == ".py"]


def _files(location: str | os.PathLike[str]) -> list[Path]:
    if is_url(location):
        return [fetch(str(location))]
    path = Path(os.path.expanduser(location))
    if location in KNOWN_NAMES and not path.is_file():
        return [fetch(TEXT8_URL)] if location == "text8" else _standard_library()
    if os.path.exists(path):
        matches = [path]
    else:
        found = map(Path, sorted(glob.glob(str(path), recursive=True)))
        matches = [match for match in found if not _SYSTEM_FILE.fullmatch(match.name)]
    if not matches:
        near = [str(other) for other in path.parent.glob("*")] if os.path.isdir(path.parent) else []
        hint = did_you_mean(str(path), [*near, *KNOWN_NAMES])
        raise InputError(
            f"There is no corpus {location!s:.200}.{hint} Give a file, a folder, a glob or a URL."
        )
    files = (
        file for match in matches for file in (_walk(match, _SYSTEM_FILE) if match.is_dir() else [match])
    )
    once: dict[str, Path] = {}  # links, and patterns with `**`, reach a file in several ways
    for file in files:
        once.setdefault(os.path.realpath(file), file)
    return list(once.values())


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


@contextmanager
def _unzipping(name: object) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"Cannot unpack {name} ({error}). Fetch it again, or unpack it first.") from None


@contextmanager
def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    if member.flag_bits & 1:
        raise InputError(f"{archive.filename} is locked with a password. Unpack it first.")
    with _unzipping(archive.filename), archive.open(member) as stream:
        yield io.BufferedReader(stream)  # type: ignore[type-var]


def _sources(location: str | os.PathLike[str], stack: ExitStack) -> Iterator[Source]:
    if location == "-":
        yield Source("standard input", lambda: nullcontext(sys.stdin.buffer), None)
        return
    for path in _files(location):
        if path.suffix.lower() != ".zip":
            yield Source(
                str(path), partial(_open_file, path), path if path.is_file() else None, path.stat().st_size
            )
            continue
        with _unzipping(path):
            archive = stack.enter_context(zipfile.ZipFile(path))
        for member in sorted(archive.infolist(), key=lambda member: PurePath(member.filename)):
            if not member.is_dir() and not any(map(_SYSTEM_FILE.fullmatch, PurePath(member.filename).parts)):
                yield Source(
                    f"{path}/{member.filename}",
                    partial(_open_member, archive, member),
                    path,
                    member.file_size,
                )


@contextmanager
def find_sources(places: list[str | os.PathLike[str]]) -> Iterator[list[Source]]:
    """Every file in these places, each member of a zip archive counting as one."""
    with ExitStack() as stack:
        found = [source for place in places for source in _sources(place, stack)]
        sources = [source for source in found if not _MEDIA.fullmatch(source.suffix)]
        if not sources:
            raise InputError(f"There is no text file in {', '.join(map(str, places))}. Check the path.")
        if unreadable := next((source for source in sources if _UNREADABLE.fullmatch(source.suffix)), None):
            raise InputError(
                f"Cannot read {unreadable.name}. Unpack it or save it as text or CSV, "
                "or leave it out with a glob such as 'folder/**/*.txt'."
            )
        if len(sources) < len(found):
            note(f"Passing over {len(found) - len(sources):,} picture, sound, video or shortcut files")
        yield sources
