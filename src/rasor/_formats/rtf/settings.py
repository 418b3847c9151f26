"""What the head of an RTF file defines: its code page, its fonts, its colours and its heading styles."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from rasor._formats.flow.symbols import Signs, signs_of
from rasor._formats.marks import WHITE, Colour
from rasor._formats.rtf.groups import Group, Word

_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {0: 1252, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850}
_CODECS = {10000: "mac_roman", 10007: "mac_cyrillic", 65001: "utf-8", 1361: "johab"}
_FAMILIES = {"mac": 10000, "pc": 437, "pca": 850}
_SIGNS = {"tab": "\t", "line": "\n", "~": "\xa0", "_": "-", "emdash": "—", "endash": "–", "bullet": "•"}
_SIGNS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "-": "\xad"}
_SIGNS |= dict.fromkeys(("emspace", "enspace", "qmspace"), " ") | {"zwj": "\u200d", "zwnj": "\u200c"}


class Font(NamedTuple):
    codec: str
    signs: Signs | None = None


class Settings:
    def __init__(self, root: Group) -> None:
        words = self.words = root.words()
        family = next((page for name, page in _FAMILIES.items() if name in words), 1252)
        self.plain = Font(_codec(words.get("ansicpg") or family, "cp1252"))
        self.fonts: dict[int | None, Font] = {}
        for table in root.groups("fonttbl"):
            for font in _definitions(table):
                said = font.words()
                signs, charset = signs_of(self.text(font)), said.get("fcharset", -1) or 0
                page = said.get("cpg") or _CODE_PAGES.get(charset)
                self.fonts[said.get("f")] = Font("latin-1" if signs else _codec(page, self.plain.codec), signs)
        self.default = self.fonts.get(words.get("deff"), self.plain)
        self.colours = dict(enumerate(_colours(next(root.groups("colortbl"), Group()))))
        # A shape may be the banner behind a white title.
        self.page = None if any(root.groups("shp", "shpgrp", "do", "background")) else WHITE
        self.headings: dict[int | None, int] = {}
        for style in (each for sheet in root.groups("stylesheet") for each in sheet.items if isinstance(each, Group)):
            said = style.words()
            if "s" in said and (named := re.fullmatch(r"heading ?([1-9]);|title;", self.text(style).strip().lower())):
                self.headings[said["s"]] = int(named[1] or 0)

    def text(self, group: Group, deep: bool = False) -> str:
        """A group's text without its looks, as that of a name or a field's code."""
        decoder, pieces = Decoder(), []
        for item in group.items:
            if isinstance(item, Group):
                pieces.append(self.text(item, deep) if deep and not item.is_optional else "")
            else:
                pieces.append(decoder.text(item, self.plain, 1))
        return "".join(pieces)


class Decoder:
    """A character may be cut over several items, and one in Unicode is followed by a stand-in for old readers."""

    def __init__(self) -> None:
        self._to_skip = 0
        self._high = ""  # the first half of a character past U+FFFF
        self._decoders: dict[str, codecs.IncrementalDecoder] = {}

    def text(self, item: Word | bytes, font: Font, stand_in: int) -> str:
        if isinstance(item, bytes):
            item, self._to_skip = item[self._to_skip :], max(self._to_skip - len(item), 0)
            if font.codec not in self._decoders:
                self._decoders[font.codec] = codecs.getincrementaldecoder(font.codec)("replace")
            text = self._decoders[font.codec].decode(item)
        elif item.name == "u" and item.number is not None:
            text, self._to_skip = self._unicode(item.number), stand_in
        elif self._to_skip:
            text, self._to_skip = "", self._to_skip - 1
        else:
            return _SIGNS.get(item.name, "")
        return text.translate(font.signs) if font.signs else text

    def _unicode(self, number: int) -> str:
        unit = chr(number if 0 <= number <= 0x10FFFF else number % 0x10000)
        high, self._high = self._high, unit if "\ud800" <= unit < "\udc00" else ""
        return "" if self._high else (high + unit).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def is_text(item: Word | bytes) -> bool:
    return isinstance(item, bytes) or item.name == "u" or item.name in _SIGNS


def _colours(table: Group) -> Iterator[Colour | None]:
    """A semicolon ends each. One with no parts is the program's own choice."""
    parts: dict[str, int] = {}
    for item in table.items:
        if isinstance(item, Word):
            parts[item.name] = item.number or 0
        for _ in range(item.count(b";") if isinstance(item, bytes) else 0):
            yield (parts.get("red", 0), parts.get("green", 0), parts.get("blue", 0)) if parts else None
            parts = {}


def _definitions(table: Group) -> Iterator[Group]:
    """Each font may have a group of its own, or they may follow one another."""
    loose = Group()
    for item in table.items:
        if isinstance(item, Group):
            yield from [item] * ("f" in item.words())
            continue
        if isinstance(item, Word) and item.name == "f":
            yield from [loose] * ("f" in loose.words())
            loose = Group()
        loose.items.append(item)
    yield from [loose] * ("f" in loose.words())


def _codec(page: int | None, default: str) -> str:
    try:
        return codecs.lookup(_CODECS.get(page or 0, f"cp{page}")).name
    except LookupError:
        return default
