"""One run of paragraphs and tables in an RTF file: its body, a note, a header or a text box."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from rasor._formats.flow.lines import Line, Look, Shift
from rasor._formats.flow.numerals import numeral
from rasor._formats.marks import SMALLEST_TYPE, Colour, Mark
from rasor._formats.parts import Kind, Note, Part, comment
from rasor._formats.rtf.groups import Group, Word
from rasor._formats.rtf.inserts import equation, finish
from rasor._formats.rtf.settings import Decoder, Font, Settings, is_text
from rasor._formats.rtf.tables import ROW_WORDS, OpenTable
from rasor._formats.scripts import note_mark

_DEEPEST_TABLE = 20
_LEAST_RISE = 3  # half points
_UNSEEN = {"fonttbl", "colortbl", "stylesheet", "info", "nonshppict", "nonesttables", "xe", "tc", "txe", "fldinst"}
_UNSEEN |= {"listtable", "listoverridetable", "revtbl", "filetbl", "pn", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc"}
_MARGINS = {edge + page for edge in ("header", "footer") for page in ("", "l", "r", "f")}
_SWITCHES = {"v": "is_hidden", "deleted": "is_deleted", "b": "is_bold", "strike": "is_struck", "striked": "is_struck"}
_COLOURS = {"cf": "ink", "cbpat": "shading"} | dict.fromkeys(("highlight", "cb", "chcbpat"), "highlight")
_SHIFTS: dict[str, Shift] = {"super": "raised", "sub": "lowered", "nosupersub": ""}


@dataclass
class Shared:
    settings: Settings
    margins: list[list[Part]] = field(default_factory=list)
    notes: Counter[bool] = field(default_factory=Counter)  # how many endnotes, and how many footnotes
    has_objects: bool = False


@dataclass(slots=True)
class _State:
    """It lasts to the end of the group."""

    font: Font
    is_hidden: bool = False
    is_deleted: bool = False
    is_bold: bool = False
    is_struck: bool = False
    is_tiny: bool = False
    ink: Colour | None = None
    highlight: Colour | None = None
    shading: Colour | None = None  # of the paragraph
    is_patterned: bool = False
    shift: Shift = ""
    stand_in: int = 1
    heading: int | None = None
    depth: int = 0  # of tables


class Story:
    def __init__(self, shared: Shared) -> None:
        self._shared, self._settings = shared, shared.settings
        self._parts: list[Part] = []
        self._line, self._marker, self._author = Line(), "", ""
        self._tables: defaultdict[int, OpenTable] = defaultdict(OpenTable)  # by depth
        self._depth = 0  # of the tables that hold something
        self._written = _State(self._settings.default)  # as it was at the latest text

    def parts(self, group: Group) -> list[Part]:
        self._read(group, _State(self._settings.default))
        self._end_paragraph(self._written, self._written.depth if self._line else 0)
        self._close_tables(0)
        return self._parts

    def _read(self, group: Group, outer: _State) -> None:
        state, decoder = replace(outer), Decoder()
        for item in group.items:
            if isinstance(item, Group):
                self._group(item, state)
            elif isinstance(item, Word) and not is_text(item):
                self._word(item, state)
            elif (text := decoder.text(item, state.font, state.stand_in)) and not (state.is_hidden or state.is_deleted):
                self._line.add(text, state.shift, state.is_bold, self._mark(state))
                self._written = state

    def _mark(self, state: _State) -> Mark:
        is_unknown = state.is_patterned or state.depth > 1 or (state.depth and self._tables[1].may_be_shaded())
        paper = state.highlight or state.shading or (None if is_unknown else self._settings.page)
        return Look(is_struck=state.is_struck, is_tiny=state.is_tiny, ink=state.ink, paper=paper).mark

    def _word(self, word: Word, state: _State) -> None:
        name, number = word
        if name in _SWITCHES:
            setattr(state, _SWITCHES[name], number != 0)
        elif name in _SHIFTS:
            state.shift = _SHIFTS[name] if number != 0 else ""
        elif name in _COLOURS:
            setattr(state, _COLOURS[name], self._settings.colours.get(number or 0))
        elif name in ROW_WORDS:
            self._tables[max(state.depth, 1)].define(word)
        elif name in ("par", "sect", "page"):
            if not state.is_deleted:
                self._end_paragraph(state, state.depth)
        elif name in ("cell", "nestcell", "row", "nestrow"):
            self._end_cell_or_row(name, state)
        else:
            self._setting(name, number, state)

    def _setting(self, name: str, number: int | None, state: _State) -> None:
        match name:
            case "f":
                state.font = self._settings.fonts.get(number, self._settings.plain)
            case "plain":
                state.is_hidden = state.is_deleted = state.is_bold = state.is_struck = state.is_tiny = False
                state.ink = state.highlight = None
                state.font, state.shift = self._settings.default, ""
            case "pard":
                state.heading, state.depth, state.shading, state.is_patterned = None, 0, None, False
            case "fs":
                state.is_tiny = 0 < (number or 0) < 2 * SMALLEST_TYPE
            case "shading" | "chshdng":
                state.is_patterned |= bool(number)
            case "s":
                state.heading = self._settings.headings.get(number, state.heading)
            case "outlinelevel":
                state.heading = (number or 0) + 1 if 0 <= (number or 0) < 9 else None
            case "intbl":
                state.depth = max(state.depth, 1)
            case "itap":
                state.depth = min(max(number or 0, 0), _DEEPEST_TABLE)
            case "uc":
                state.stand_in = max(number or 0, 0)
            case "up" | "dn" if number is None or number >= _LEAST_RISE:
                state.shift = "raised" if name == "up" else "lowered"
            case "up" | "dn" if number == 0:
                state.shift = ""
            case "chpgn":
                self._line.has_page_number = True

    def _group(self, group: Group, state: _State) -> None:
        name, line = group.name, self._line
        start = len(line)
        if name in _UNSEEN:
            return
        if name in _MARGINS:
            if name[-1] != "f" or "titlepg" in self._settings.words:
                self._shared.margins.append(Story(self._shared).parts(group))
        elif name in ("listtext", "pntext"):
            self._read(group, state)
            marker = line.take(start)
            self._marker = marker if any(map(str.isalnum, marker)) and marker != "o" else "•" * bool(marker)
        elif name == "nesttableprops":
            self._read(group, replace(state, depth=max(state.depth, 2)))
        elif name == "atnauthor":
            self._author = self._settings.text(group)
        elif name == "annotation":
            line.after.append(comment(Story(self._shared).parts(group), self._author))
        elif name == "upr":  # the same text for old readers, and in Unicode
            self._read(next(group.groups("ud"), group), state)
        elif name in ("footnote", "shp", "shpgrp", "do", "pict", "shppict", "object", "mmath"):
            if not (state.is_hidden or state.is_deleted or (state.is_struck and name == "footnote")):
                self._insert(group)
        elif not group.is_optional:
            self._read(group, state)
            if name == "field" and line is self._line and not (state.is_hidden or state.is_deleted):
                finish(group, line, start, self._settings)

    def _insert(self, group: Group) -> None:
        line = self._line
        if group.name == "footnote":
            is_endnote = "ftnalt" in group.words()
            self._shared.notes[is_endnote] += 1
            mark = numeral(self._shared.notes[is_endnote], "lowerRoman" if is_endnote else "decimal")
            mark = mark if _is_numbered(group) else ""  # a mark that the author chose is in the text already
            line.mark(mark)
            line.after.append(Note(Story(self._shared).parts(group), mark and note_mark(mark)))
        elif group.name == "mmath":
            line.add(equation(group, self._settings), "apart")
        else:
            line.gap()
            self._shared.has_objects |= group.name == "object"
            for box in list(group.groups("shptxt")) or group.groups("dptxbxtext", "result"):
                line.after += Story(self._shared).parts(box)

    def _end_cell_or_row(self, name: str, state: _State) -> None:
        depth = max(state.depth, 2) if name.startswith("nest") else 1
        if name.endswith("cell"):
            self._end_paragraph(state, depth)
            self._tables[depth].end_cell()
        else:
            self._close_tables(depth)
            self._tables[depth].end_row()

    def _end_paragraph(self, state: _State, depth: int) -> None:
        self._close_tables(depth)
        kind: Kind = "heading" if state.heading is not None else "item" if self._marker else "paragraph"
        self._holder(depth).extend(self._line.parts(kind, state.heading or 0, self._marker))
        self._line, self._marker = Line(), ""

    def _close_tables(self, depth: int) -> None:
        """Those deeper than this."""
        for inner in range(self._depth, depth, -1):
            self._holder(inner - 1).extend(self._tables[inner].close())
        self._depth = depth

    def _holder(self, depth: int) -> list[Part]:
        return self._tables[depth].cell if depth else self._parts


def _is_numbered(group: Group) -> bool:
    return any(_is_numbered(item) if isinstance(item, Group) else item == ("chftn", None) for item in group.items)
