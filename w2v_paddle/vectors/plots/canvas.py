"""A figure on which users' text stays text, in fonts that have its characters."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from matplotlib import font_manager, rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from w2v_paddle.console import printable, warn
from w2v_paddle.errors import InputError
from w2v_paddle.files import replacing

BLUE, ORANGE, GREY = "#3b76af", "#c8500a", "#b4bcc4"
_DEFAULT_FONT = "DejaVu Sans"
_LONGEST_LABEL = 30
_DOTS_PER_INCH = 150


@dataclass
class Picture:
    """A finished plot, which a notebook shows."""

    path: Path | None  # where it is saved, if anywhere
    content: bytes = b""

    @property
    def format(self) -> str:
        return self.path.suffix.lower()[1:] if self.path else "png"

    def __repr__(self) -> str:
        return f"Picture({str(self.path)!r})" if self.path else "Picture(not saved)"

    def _repr_png_(self) -> bytes | None:
        return self.content if self.format == "png" else None

    def _repr_svg_(self) -> str | None:
        return self.content.decode() if self.format == "svg" else None


def label(text: str) -> str:
    shown = printable(text)
    return shown if len(shown) <= _LONGEST_LABEL else shown[: _LONGEST_LABEL - 1] + "…"


def _fonts_for(characters: set[str]) -> tuple[list[str], set[str]]:
    """Families that together draw the most of these characters, and those that none has."""
    missing = set(map(ord, characters)) - set(
        font_manager.get_font(font_manager.findfont(_DEFAULT_FONT)).get_charmap()
    )
    families = [_DEFAULT_FONT]
    # Matplotlib's own list is a cache, which lacks fonts installed since it was made.
    for file in sorted(font_manager.findSystemFonts() if missing else []):
        try:
            font = font_manager.get_font(file)
            if font.scalable and (found := missing.intersection(font.get_charmap())):
                font_manager.fontManager.addfont(file)
                families.append(font.family_name)
                missing -= found
        except (RuntimeError, OSError):  # a font that FreeType cannot open
            continue
    return families, set(map(chr, missing))


@contextmanager
def canvas(target: Picture | Path, size: tuple[float, float], labels: Iterable[str]) -> Iterator[Figure]:
    """Yield a figure that will hold these labels, and then draw it into the picture or the file."""
    picture = target if isinstance(target, Picture) else Picture(target)
    if picture.format not in ("png", "svg"):
        raise InputError(f"{picture.path} does not end in .png or .svg. Give a name that does.")
    labels = list(labels)
    families, missing = _fonts_for(set("".join(labels)))
    unreadable = [text for text in labels if missing.intersection(text)]
    if unreadable and picture.format == "png":  # an SVG is drawn with its viewer's fonts
        message = (
            f"No installed font can draw {len(unreadable):,} of the labels, such as {unreadable[0]}. "
            "Install one (for Chinese, fonts-noto-cjk), or write an .svg."
        )
        if len(unreadable) > len(labels) / 10:
            raise InputError(message)
        warn(message)
    style = {"font.family": families, "text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}
    with rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(size, _DOTS_PER_INCH)
        FigureCanvasAgg(figure)
        yield figure
        figure.savefig(drawn := io.BytesIO(), format=picture.format)
    picture.content = drawn.getvalue()
    if picture.path:
        with replacing(picture.path) as draft:
            draft.write_bytes(picture.content)
