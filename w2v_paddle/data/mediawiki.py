"""The articles of a MediaWiki XML export, without markup."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from w2v_paddle.data.chunks import MAX_RECORD_CHARACTERS, too_long
from w2v_paddle.data.wikitext import CATEGORIES, FILES, prose_and_categories
from w2v_paddle.errors import InputError
from w2v_paddle.parallel import map_ahead, start_processes

_ARTICLES = "0"
_ENGLISH_NAMESPACES = {"file": FILES, "image": FILES, "category": CATEGORIES}  # valid on every wiki
_CHARACTERS_IN_A_TASK = 250_000
_TASKS_WORTH_PROCESSES = 16


class Page(NamedTuple):
    title: str
    text: str
    categories: list[str]


def _elements(parts: Iterable[str], name: str) -> Iterator[Element]:
    """The children of the root, each once it is whole, and then forgotten."""
    parser: Any = XMLPullParser(["start", "end"])
    path: list[Element] = []
    unfinished = 0
    try:
        for part in parts:
            parser.feed(part)
            unfinished += len(part)
            for event, element in parser.read_events():
                if event == "start":
                    element.tag = element.tag.rpartition("}")[2]
                    path.append(element)
                    continue
                path.pop()
                unfinished = 0
                if element.tag == "revision" and (earlier := path[-1].find("revision")) is not element:
                    path[-1].remove(earlier)  # type: ignore[arg-type]
                if len(path) == 1:
                    yield element
                    path[0].remove(element)
            if unfinished > MAX_RECORD_CHARACTERS:
                raise too_long(f"A page of {name}", "Remove it.")
        parser.close()
    except ParseError as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Fetch or export it again.") from None


def _strip(task: tuple[dict[str, str], list[tuple[str, str]]]) -> list[Page]:
    namespaces, articles = task
    return [Page(title, *prose_and_categories(wikitext, namespaces)) for title, wikitext in articles]


def _tasks(elements: Iterable[Element]) -> Iterator[tuple[dict[str, str], list[tuple[str, str]]]]:
    namespaces = dict(_ENGLISH_NAMESPACES)
    articles, size = [], 0
    for element in elements:
        if element.tag == "siteinfo":
            namespaces |= {
                (space.text or "").lower(): space.get("key", "") for space in element.iter("namespace")
            }
        elif element.tag == "page" and element.findtext("ns", _ARTICLES) == _ARTICLES:
            wikitext = element.findtext("revision/text", "")
            if element.find("redirect") is None and not re.match(r"\s*#redirect", wikitext, re.IGNORECASE):
                articles.append((element.findtext("title", ""), wikitext))
                size += len(articles[-1][0]) + len(wikitext) + 1
        if size >= _CHARACTERS_IN_A_TASK:
            yield namespaces, articles
            articles, size = [], 0
    yield namespaces, articles


def pages(parts: Iterable[str], name: str, workers: int = 1) -> Iterator[Page]:
    """The last revision of each article, but for redirects."""
    tasks = _tasks(_elements(parts, name))
    # Processes, since the parser holds the GIL.
    return chain.from_iterable(map_ahead(_strip, tasks, workers, start_processes, _TASKS_WORTH_PROCESSES))
