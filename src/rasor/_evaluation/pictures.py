"""A matplotlib figure that ends up in a file, and in which users' text stays text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rasor._errors import RasorError, RasorWarning, require_extra
from rasor._outputs import Output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, ORANGE, GREY = "#0b63a8", "#b84e00", "#56606b"

_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42, "font.size": 9, "savefig.dpi": 130}
# matplotlib's own font has no Chinese, Japanese or Korean.
_MORE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")


@contextmanager
def drawing(output: Output) -> Iterator["Figure"]:
    """Yield a figure of one inch by one, and save all that is drawn on or around it. A bad path is refused at once."""
    kind = output.path.suffix.lower().removeprefix(".")
    if kind not in ("png", "svg", "pdf"):
        raise RasorError(f"cannot tell the picture's format from {output.path}; end the name with .png, .svg or .pdf")
    require_extra("plot", "matplotlib")
    from matplotlib import font_manager, style
    from matplotlib.figure import Figure

    installed = font_manager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in _MORE_FONTS if name in installed), "sans-serif"]
    # The user's own matplotlibrc might hand the text to TeX.
    with output.writing() as scratch, style.context(["default", _STYLE | {"font.family": fonts}]):
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph")
            figure = Figure(figsize=(1, 1))
            yield figure
            figure.savefig(scratch, format=kind, bbox_inches="tight")
        others = [warning for warning in caught if not str(warning.message).startswith("Glyph")]
        for warning in others:
            warnings.warn(warning.message, stacklevel=3)
        if len(others) < len(caught) and kind != "svg":
            message = "some characters are drawn as boxes; write an .svg, which uses its viewer's fonts"
            warnings.warn(message, RasorWarning, stacklevel=3)
