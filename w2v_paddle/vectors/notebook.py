"""Tables for a notebook to show, in which users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

from w2v_paddle.console import printable


def _cell(tag: str, text: str) -> str:
    return f'<{tag} style="text-align: left">{escape(printable(text))}</{tag}>'


def html_table(caption: str, rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    lines = [[_cell("th", text) for text in header], *([_cell("td", text) for text in row] for row in rows)]
    body = "".join(f"<tr>{''.join(line)}</tr>" for line in lines if line)
    # The classes keep MathJax from taking what stands between two $ signs for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{_cell("p", caption)}<table>{body}</table></div>'
