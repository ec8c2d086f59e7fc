"""The manual stays true. Run this file to rewrite docs/settings.md."""

import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest
from planted import topic_sentences

from w2v_paddle.cli.flags import describe_default
from w2v_paddle.config import SETTINGS
from w2v_paddle.settings import declaration, spell, value_type

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", ["training.md", "models.md"])
def test_python_examples_run(paddle, page):
    Path("news.txt").write_text("\n".join(topic_sentences(300)))
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert examples
    exec("\n".join(examples), {})


if __name__ == "__main__":
    (ROOT / "docs/settings.md").write_text(settings_page())
