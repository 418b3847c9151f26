"""A chart as the table of the values that it stores."""

import math
from collections.abc import Iterator
from contextlib import suppress

from rasor._formats.archives import Element, local_name
from rasor._formats.cell_formats import shown
from rasor._formats.cell_numbers import general
from rasor._formats.drawings import body_text
from rasor._formats.parts import Cell, Paragraph, Part, Table

_MOST_LEVELS = 4
_LONGEST_LEVEL = 120  # characters, since an outer one is repeated in each category


def chart_parts(chart: Element) -> list[Part]:
    return [Paragraph(_title(chart)), Table(list(_cells(chart)))]


def _title(chart: Element) -> str:
    """With those of its axes, which often name the unit."""
    titles = [*chart.iterfind("{*}chart/{*}title"), *chart.iterfind("{*}chart/{*}plotArea/*/{*}title")]
    return "\n".join(filter(None, (body_text(title) or title.findtext(".//{*}v", "") for title in titles)))


def _cells(chart: Element) -> Iterator[Cell]:
    """A row for each category, and a column for each series."""
    from_1904 = chart.find("{*}date1904[@val='1']") is not None
    rows: dict[tuple[str, int], int] = {}  # a scatter chart's series need not share their categories
    for column, series in enumerate(chart.iter("{*}ser"), 1):
        yield Cell(" ".join(name.text or "" for name in series.iterfind("{*}tx//{*}v")), 0, column, is_heading=True)
        numbers = (point for name in ("val", "yVal") for point in series.iterfind(f"{{*}}{name}//{{*}}pt"))
        stored = {point.get("idx"): _stored(point.findtext("{*}v", "")) for point in numbers}
        categories = _points(series, "cat", from_1904) or _points(series, "xVal", from_1904)
        for index, value in (_points(series, "val", from_1904) or _points(series, "yVal", from_1904)).items():
            category = categories.get(index, "")
            if (category, index) not in rows:
                rows[category, index] = len(rows) + 1
                yield Cell(category, len(rows), 0)
            yield Cell(value, rows[category, index], column, stored=stored.get(str(index)))


def _stored(text: str) -> str | None:
    with suppress(ValueError):
        return general(number) if math.isfinite(number := float(text)) else None
    return None


def _points(series: Element, name: str, from_1904: bool) -> dict[int, str]:
    """Categories may have levels, innermost first. An outer one is stored only where it begins."""
    holders = dict.fromkeys(point.getparent() for point in series.iterfind(f"{{*}}{name}//{{*}}pt"))
    levels = [_level(holder, from_1904) for holder in list(holders)[:_MOST_LEVELS]]
    points, outer = {}, [""] * len(levels[1:])
    for index, text in sorted(levels[0].items()) if levels else ():
        outer = [level.get(index, last) for level, last in zip(levels[:0:-1], outer, strict=True)]
        points[index] = " ".join([*(name[:_LONGEST_LEVEL] for name in outer), text]).strip()
    return points


def _level(holder: Element, from_1904: bool) -> dict[int, str]:
    code, texts = holder.findtext("{*}formatCode"), {}
    for point in holder.iterfind("{*}pt"):
        value: str | float = point.findtext("{*}v", "")
        if local_name(holder).startswith("num"):
            with suppress(ValueError):
                value = float(value)
        texts[int(point.get("idx", 0))] = shown(value, point.get("formatCode", code), from_1904=from_1904)
    return texts
