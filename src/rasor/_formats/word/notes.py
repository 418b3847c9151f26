"""A Word file's footnotes, endnotes and comments. Each is read once, where the text refers to it."""

from collections import Counter
from collections.abc import Callable

from rasor._formats.archives import TRUE, Element, local_name
from rasor._formats.flow.numerals import numeral
from rasor._formats.parts import Note, Part, comment
from rasor._formats.scripts import note_mark
from rasor._formats.word.markup import W, number, value

_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman", "comment": "none"}
_DEEPEST = 3  # a comment on a footnote is two deep


class Notes:
    def __init__(
        self, body: Element, part: Callable[[str], Element | None], blocks: Callable[[Element], list[Part]]
    ) -> None:
        self._body, self._blocks = body, blocks
        self._unread = {
            (kind, note.get(f"{W}id")): note
            for kind in _FORMATS
            if (root := part(f"{kind}s")) is not None
            for note in root.iterchildren(W + kind)
            if note.get(f"{W}type", "normal") == "normal"
        }
        self._settings = {kind: next(body.iterfind(f".//{W}sectPr/{W}{kind}Pr"), None) for kind in _FORMATS}
        self._counts: Counter[str] = Counter()
        self._depth = 0

    def note(self, reference: Element) -> tuple[str, list[Part]]:
        """The mark to put in the text, and the note. A mark that the author chose is in the text already."""
        kind, mark = local_name(reference).removesuffix("Reference"), ""
        if reference.get(f"{W}customMarkFollows") not in TRUE:
            settings = self._settings[kind]
            count = number(settings, "numStart", default=1) + self._counts[kind]
            mark = numeral(count, value(settings, "numFmt") or _FORMATS[kind])
            self._counts[kind] += 1
        return mark, [Note(self._read(kind, reference.get(f"{W}id")), mark and note_mark(mark))]

    def comment(self, reference: Element) -> list[Part]:
        note = self._unread.get(("comment", reference.get(f"{W}id")))
        if note is None:
            return []
        return [comment(self._read("comment", reference.get(f"{W}id")), note.get(f"{W}author"))]

    def rest(self) -> list[Part]:
        """Those that nothing refers to. The notes of deleted or hidden text go with it."""
        for reference in self._body.iter(*(f"{W}{kind}Reference" for kind in _FORMATS)):
            self._unread.pop((local_name(reference).removesuffix("Reference"), reference.get(f"{W}id")), None)
        parts: list[Part] = []
        for (kind, key), note in list(self._unread.items()):
            parts += self.comment(note) if kind == "comment" else [Note(self._read(kind, key))]
        return parts

    def _read(self, kind: str, key: str | None) -> list[Part]:
        if self._depth >= _DEEPEST or (note := self._unread.pop((kind, key), None)) is None:
            return []
        self._depth += 1
        parts = self._blocks(note)
        self._depth -= 1
        return parts
