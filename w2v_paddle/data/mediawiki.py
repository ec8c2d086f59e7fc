"""The articles of a MediaWiki XML export, without markup."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from mwparserfromhell import nodes, parse
from mwparserfromhell.wikicode import Wikicode

from w2v_paddle.data.chunks import MAX_RECORD_CHARACTERS, too_long
from w2v_paddle.errors import InputError
from w2v_paddle.parallel import map_ahead, start_processes

_ARTICLES, _FILES, _CATEGORIES = "0", "6", "14"
_ENGLISH_NAMESPACES = {"file": _FILES, "image": _FILES, "category": _CATEGORIES}  # valid on every wiki
_NOT_PROSE = re.compile(
    "ref|references|table|gallery|imagemap|math|chem|score|timeline|graph|mapframe|source|syntaxhighlight"
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_STYLE = re.compile(r"'{2,}|__[A-Z]+__")
_PAGES_IN_A_TASK = 8
_TASKS_WORTH_PROCESSES = 50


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


def _prose(code: Wikicode, namespaces: dict[str, str], categories: list[str]) -> Iterator[str]:
    for node in code.nodes:
        inner = None
        match node:
            case nodes.Text():
                yield node.value
            case nodes.HTMLEntity():
                yield node.normalize()
            case nodes.Heading() | nodes.ExternalLink():
                inner = node.title
            case nodes.Tag() if node.contents and not _NOT_PROSE.fullmatch(str(node.tag).lower()):
                inner = node.contents
            case nodes.Tag() | nodes.Template():
                yield " "
            case nodes.Wikilink():
                prefix, colon, rest = node.title.strip_code().strip().partition(":")
                namespace = namespaces.get(prefix.strip().lower()) if colon else None
                if namespace == _CATEGORIES:
                    category = " ".join(rest.replace("_", " ").split())
                    categories.append(category[:1].upper() + category[1:])
                elif namespace != _FILES and (node.text or not (colon and _LANGUAGE.fullmatch(prefix))):
                    inner = node.text or node.title
        if inner:
            yield from _prose(inner, namespaces, categories)


def _strip(task: tuple[dict[str, str], list[tuple[str, str]]]) -> list[Page]:
    namespaces, articles = task
    stripped = []
    for title, wikitext in articles:
        categories: list[str] = []
        # Bold and italic marks are often unbalanced, which would leave the tags around them unparsed.
        text = "".join(_prose(parse(wikitext, skip_style_tags=True), namespaces, categories))
        stripped.append(
            Page(title, _STYLE.sub("", text).strip(), list(dict.fromkeys(filter(None, categories))))
        )
    return stripped


def _tasks(elements: Iterable[Element]) -> Iterator[tuple[dict[str, str], list[tuple[str, str]]]]:
    namespaces = dict(_ENGLISH_NAMESPACES)
    articles = []
    for element in elements:
        if element.tag == "siteinfo":
            namespaces |= {
                (space.text or "").lower(): space.get("key", "") for space in element.iter("namespace")
            }
        elif element.tag == "page" and element.findtext("ns", _ARTICLES) == _ARTICLES:
            wikitext = element.findtext("revision/text", "")
            if element.find("redirect") is None and not re.match(r"\s*#redirect", wikitext, re.IGNORECASE):
                articles.append((element.findtext("title", ""), wikitext))
        if len(articles) == _PAGES_IN_A_TASK:
            yield namespaces, articles
            articles = []
    yield namespaces, articles


def pages(parts: Iterable[str], name: str, workers: int = 1) -> Iterator[Page]:
    """The last revision of each article, but for redirects."""
    tasks = _tasks(_elements(parts, name))
    # Processes, since the parser holds the GIL.
    return chain.from_iterable(map_ahead(_strip, tasks, workers, start_processes, _TASKS_WORTH_PROCESSES))
