"""An article's prose and categories. From mwparserfromhell's tokens, since its tree is slow to build."""

import html
import re

from mwparserfromhell.parser import CTokenizer
from mwparserfromhell.parser.tokenizer import Tokenizer

FILES, CATEGORIES = "6", "14"  # keys of namespaces
_NOT_PROSE = re.compile(
    "ref|references|table|gallery|imagemap|math|chem|score|timeline|graph|mapframe|source|syntaxhighlight"
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_STYLE = re.compile(r"'{2,}|__[A-Z]+__")
# XML has no NUL. A category's name stands between two, and so goes with any template or table that holds it.
_MARK = "\0"

_OPENERS = {"TemplateOpen", "ArgumentOpen", "CommentStart", "HeadingStart", "HTMLEntityStart"}
_OPENERS |= {"WikilinkOpen", "ExternalLinkOpen", "TagOpenOpen"}
_SEPARATORS = {"WikilinkSeparator", "ExternalLinkSeparator", "TagAttrStart", "TagCloseOpen", "TagOpenClose"}
_SPELT = {"HTMLEntityNumeric": "#", "HTMLEntityHex": "x"}
_CLOSERS = {"TemplateClose", "ArgumentClose", "CommentEnd", "HeadingEnd", "HTMLEntityEnd"}
_CLOSERS |= {"WikilinkClose", "ExternalLinkClose", "TagCloseClose", "TagCloseSelfclose"}


def _link(namespaces: dict[str, str], target: str, label: str = "") -> str:
    prefix, colon, rest = target.strip().partition(":")
    namespace = namespaces.get(prefix.strip().lower()) if colon else None
    if namespace == CATEGORIES:
        name = " ".join(rest.replace("_", " ").replace(_MARK, " ").split())
        return _MARK + name[:1].upper() + name[1:] + _MARK
    if namespace == FILES:
        return ""
    return label or ("" if colon and _LANGUAGE.fullmatch(prefix) else target)


def _shown(closer: str, fields: list[str], namespaces: dict[str, str]) -> str:
    """What a reader sees of one piece of markup."""
    match closer, fields:
        case "WikilinkClose", _:
            return _link(namespaces, *fields)
        case ("HeadingEnd", [title]) | ("ExternalLinkClose", [_, title]):
            return title
        case "HTMLEntityEnd", [name]:
            return html.unescape(f"&{name};")
        case "TagCloseClose", [tag, *_, contents, _] if contents and not _NOT_PROSE.fullmatch(tag.lower()):
            return contents
        case "TagCloseClose" | "TagCloseSelfclose" | "TemplateClose", _:
            return " "
    return ""


def prose_and_categories(wikitext: str, namespaces: dict[str, str]) -> tuple[str, list[str]]:
    """`namespaces` gives the key of each name, in lower case."""
    fields: list[list[str]] = [[]]  # of the innermost markup, each in pieces
    enclosing = []
    skip_style_tags = True  # bold and italic marks are often unbalanced, which would hide the tags round them
    for token in (CTokenizer or Tokenizer)().tokenize(wikitext, 0, skip_style_tags):
        kind = type(token).__name__
        if kind == "Text":
            fields[-1].append(token["text"])
        elif kind in _OPENERS:
            enclosing.append(fields)
            fields = [[]]
        elif kind in _CLOSERS:
            shown = _shown(kind, list(map("".join, fields)), namespaces)
            fields = enclosing.pop()
            fields[-1].append(shown)
        elif kind in _SEPARATORS:
            fields.append([])
        elif kind in _SPELT:
            fields[-1].append(_SPELT[kind])
    parts = "".join(fields[0]).split(_MARK)
    return _STYLE.sub("", "".join(parts[::2])).strip(), list(dict.fromkeys(filter(None, parts[1::2])))
