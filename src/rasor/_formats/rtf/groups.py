"""From an RTF file's bytes to its tree of groups."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rasor._errors import RasorError
from rasor._formats.file import File

_DEEPEST = 150
_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?[0-9]{1,10})? ?|((?:\\'[0-9a-fA-F]{2})++)|([^\\{}]++)|([{}])|\\(.?)", re.DOTALL
)
_SYMBOLS = {b"\n": "par", b"\r": "par", b"~": "~", b"_": "_", b"-": "-", b"*": "*"}


class Word(NamedTuple):
    name: str
    number: int | None = None


@dataclass(slots=True)
class Group:
    items: list["Group | Word | bytes"] = field(default_factory=list)
    name: str = ""  # its first word
    is_optional: bool = False  # it is to be passed over by a reader that does not know its name

    def groups(self, *names: str) -> Iterator["Group"]:
        """The outermost of these names, at any depth."""
        for item in self.items:
            if isinstance(item, Group):
                yield from [item] if item.name in names else item.groups(*names)

    def words(self) -> dict[str, int | None]:
        """Its own words with their numbers."""
        return dict(item for item in self.items if isinstance(item, Word))


def parsed(file: File) -> Group:
    content, position = file.content, file.content.find(b"{\\rtf", 0, 1024)
    if position < 0:
        raise RasorError(f"{file.name} is damaged, or is no RTF file (it does not begin as one); get it again")
    root = Group()
    open_groups, is_closed = [root], False
    known: dict[bytes, Word] = {}  # a long file says the same few words over and over
    while match := _TOKEN.match(content, position):
        position, group = match.end(), open_groups[-1]
        name, number, coded, text, brace, symbol = match.groups()
        if name == b"bin":
            position += max(int(number or 0), 0)
        elif name:
            if (word := known.get(match[0])) is None:
                word = known[match[0]] = Word(name.decode(), int(number) if number else None)
            group.name = group.name if group.items else word.name
            group.items.append(word)
        elif brace == b"{":
            open_groups.append(Group())
            group.items.append(open_groups[-1])
            if len(open_groups) > _DEEPEST:
                raise RasorError(f"{file.name} is nested too deeply; save it as text")
        elif brace:
            is_closed |= len(open_groups) == 2
            del open_groups[max(len(open_groups) - 1, 2) :]  # some writers close one too many
        elif symbol == b"*" and not group.items:
            group.is_optional = True
        elif symbol in _SYMBOLS:
            group.items.append(Word(_SYMBOLS[symbol]))
        elif text := bytes.fromhex(coded.decode().replace("\\'", "")) if coded else _plain(text, symbol):
            group.items.append(text)
    if not is_closed:
        file.warn(f"{file.name} is cut short, so its end may be missing; get it again")
    return next(item for item in root.items if isinstance(item, Group))


def _plain(text: bytes | None, symbol: bytes | None) -> bytes:
    return text.translate(None, b"\r\n\0") if text else symbol if symbol in (b"\\", b"{", b"}") else b""
