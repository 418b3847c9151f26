"""How the cells of an XLSX file look."""

from xlrd.formatting import default_palette

from rasor._formats.archives import TRUE, Element, local_name, whole_number
from rasor._formats.flow.lines import Look, Shift
from rasor._formats.flow.symbols import signs_of
from rasor._formats.marks import WHITE, Colour, colour_of
from rasor._formats.spreadsheets.sheet import Style, number_format

_SHIFTS: dict[str, Shift] = {"superscript": "raised", "subscript": "lowered"}
_PALETTE: list[str | None] = [bytes(each).hex() for each in default_palette[80][:8] + default_palette[80]]
_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)))


class Styles:
    def __init__(self, root: Element | None, theme: Element | None) -> None:
        named = () if theme is None else theme.iterfind("*/{*}clrScheme/*/*")
        scheme = {local_name(each.getparent()): each.get("lastClr") or each.get("val") for each in named}
        self._theme = [scheme.get(name) for name in _THEME_ORDER] if scheme else ["FFFFFF", "000000"]
        self._by_number: dict[str | None, Style] = {}
        self._indexed = _PALETTE
        if root is None:
            return
        self._indexed = [each.get("rgb") for each in root.iterfind("{*}colors/{*}indexedColors/*")] or _PALETTE
        codes = {int(code.get("numFmtId", 0)): code.get("formatCode", "") for code in root.iterfind("{*}numFmts/*")}
        fonts = {str(number): self.look(font) for number, font in enumerate(root.iterfind("{*}fonts/*"))}
        fills = {str(number): self._paper(fill) for number, fill in enumerate(root.iterfind("{*}fills/*"))}
        for number, style in enumerate(root.iterfind("{*}cellXfs/*")):
            look = fonts.get(style.get("fontId", ""), Look())._replace(paper=fills.get(style.get("fillId", "0")))
            self._by_number[str(number)] = Style(number_format(int(style.get("numFmtId", 0)), codes), look)

    def of(self, cell: Element) -> Style:
        return self._by_number.get(cell.get("s", "0")) or Style()

    def look(self, font: Element) -> Look:
        """Of a cell's font, or of that of a run in it."""
        settings = {local_name(each): each for each in font}
        values = {name: each.get("val", "1") for name, each in settings.items()}
        return Look(
            is_bold=values.get("b") in TRUE,
            is_struck=values.get("strike") in TRUE,
            shift=_SHIFTS.get(values.get("vertAlign", ""), ""),
            signs=signs_of(values.get("rFont")),
            ink=self._colour(settings.get("color")),
        )

    def _paper(self, fill: Element) -> Colour | None:
        pattern = fill.find("{*}patternFill")
        kind = None if pattern is None else pattern.get("patternType", "none")
        return WHITE if kind == "none" else self._colour(fill.find("*/{*}fgColor")) if kind == "solid" else None

    def _colour(self, colour: Element | None) -> Colour | None:
        """None for a tint too."""
        if colour is None or colour.get("tint", "0") not in ("0", "0.0"):
            return None
        for name, choices in (("theme", self._theme), ("indexed", self._indexed)):
            if 0 <= (number := whole_number(colour.get(name), -1)) < len(choices):
                return colour_of(choices[number])
        return colour_of(colour.get("rgb"))
