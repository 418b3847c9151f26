"""Reading an index of format 1, whose passages have no blocks."""

import msgspec

from rasor._document.passages import Passage

_decode = msgspec.json.Decoder(tuple[str, int, int | None, int | None, list[int]]).decode


def passage_of_format_1(stored: bytes) -> Passage:
    """Its `turns` are the offsets in its text where a page or a line begins. A record's passage has none."""
    text, start, page, line, turns = _decode(stored)
    if page:
        return Passage(text, start, pages=tuple((start + turn, page + count) for count, turn in enumerate([0, *turns])))
    return Passage(text, start, line=line) if turns else Passage(text, start, record=line)
