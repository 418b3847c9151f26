"""Fonts that draw other signs in the places of letters: in Symbol, "m" is µ."""

import re

_PRIVATE = 0xF000  # Word also stores the signs of such a font this far up
_OTHER_PICTURE = "•"


def _table(signs: dict[int, str], default: str | None = None) -> dict[int, str]:
    """`signs` holds stretches of characters, by the code of the first."""
    table = {code: default or chr(code) for code in range(0x21, 0x100)} | {0x20: " ", 0xA0: " "}
    table |= {first + step: sign for first, stretch in signs.items() for step, sign in enumerate(stretch)}
    return table | {_PRIVATE + code: sign for code, sign in table.items()}


_SYMBOL = {
    0x22: "∀#∃%&∋()*+,−./",
    0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x60: "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    0xA1: "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓",
    0xB0: "°±″≥×∝∂•÷≠≡≈…|—↵",
    0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉",
    0xD0: "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE0: "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
    0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
_WINGDINGS = {0x28: "☎", 0x2A: "✉", 0x4A: "☺😐☹", 0x6F: "☐☐☐☐", 0x78: "☒", 0xA8: "☐", 0xDF: "←→↑↓", 0xE7: "←→↑↓"}
_WINGDINGS |= {0x81: "①②③④⑤⑥⑦⑧⑨⑩", 0x8C: "❶❷❸❹❺❻❼❽❾❿", 0xFB: "✗✓☒☑"}
_FONTS = {
    "symbol": _table(_SYMBOL),
    "wingdings": _table(_WINGDINGS, _OTHER_PICTURE),
    "wingdings2": _table({0x4F: "✗✓☒☑☒☒", 0xA3: "☐"}, _OTHER_PICTURE),
    "wingdings3": _table({}, _OTHER_PICTURE),
    "webdings": _table({0x61: "✓", 0x63: "☐", 0x72: "✗"}, _OTHER_PICTURE),
}

Signs = dict[int, str]


def signs_of(font: str | None) -> Signs | None:
    """The table for `str.translate`, if this is such a font. Of several names with commas, the first counts."""
    return _FONTS.get(re.sub(r"[\s'\";]|mt$|\d(?<=symbol\d)", "", font.partition(",")[0].lower())) if font else None


def sign(code: int, font: str | None) -> str:
    """A character that is given by its code in a font."""
    if signs := signs_of(font):
        return signs.get(code, chr(code) if 0x100 <= code < 0xD800 else "")
    code -= _PRIVATE * (_PRIVATE <= code < _PRIVATE + 0x100)
    if code < 0x100:
        return bytes([max(code, 0x20)]).decode("cp1252", "replace")
    return chr(code) if code < 0xD800 else "\ufffd"
