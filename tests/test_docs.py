"""The manual stays true. Run this file to rewrite docs/settings.md."""

import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

from w2v_paddle.cli.flags import describe_default
from w2v_paddle.config import SETTINGS
from w2v_paddle.settings import declaration, spell, value_type

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
INTRODUCTION = """# Settings

Each is a YAML key, a keyword, and a flag with hyphens, such as `--min-count`. A list is written `a,b` or
`[a, b]`, and a switch is turned off with `false` or `--no-NAME`. A setting with no default is off, or
[follows the corpus](training.md#defaults-that-follow-the-corpus). This page is made from `config.py`.

| Setting | Meaning | Values | Default | Only with |
| --- | --- | --- | --- | --- |
"""


def settings_row(name):
    declared, kind = declaration(SETTINGS[name]), value_type(SETTINGS[name])
    limits = {"from": declared.least, "above": declared.above, "to": declared.most}
    values = " ".join(f"{word} {limit:,}" for word, limit in limits.items() if limit is not None)
    values = (
        ", ".join(get_args(kind))
        if get_origin(kind) is Literal
        else "true, false"
        if kind is bool
        else values
    )
    needs = "; ".join(
        f"`{other}`: {', '.join(map(spell, allowed))}" for other, allowed in declared.needs.items()
    )
    return f"| `{name}` | {declared.help} | {values} | {describe_default(name)} | {needs} |\n"


def settings_page():
    return INTRODUCTION + "".join(map(settings_row, SETTINGS))


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == settings_page()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_the_readmes_list_every_page():
    for readme in ROOT.glob("README*.md"):
        listed = set(re.findall(r"\(docs/(\w+\.md)\)", readme.read_text("utf-8")))
        assert listed == {page.name for page in ROOT.glob("docs/*.md")}


if __name__ == "__main__":
    (ROOT / "docs/settings.md").write_text(settings_page())
