"""A passage as an index stores it. Format 2 lacks only later fields, and format 1 has no blocks."""

import zlib

import msgspec
import numpy as np

from rasor._document.passages import Passage
from rasor._text.located import GLYPH_BYTES

_decode = msgspec.json.Decoder(Passage).decode
_decode_format_1 = msgspec.json.Decoder(tuple[str, int, int | None, int | None, list[int]]).decode


def encoded_passage(passage: Passage) -> bytes:
    """Neighbouring glyphs share most of their bytes, so like bytes are put together before they are packed."""
    if passage.glyphs:
        planes = np.frombuffer(passage.glyphs, np.uint8).reshape(-1, GLYPH_BYTES).T
        passage = msgspec.structs.replace(passage, glyphs=zlib.compress(planes.tobytes()))
    return msgspec.json.encode(passage)


def decoded_passage(stored: bytes) -> Passage:
    passage = _decode(stored)
    if not passage.glyphs:
        return passage
    planes = np.frombuffer(zlib.decompress(passage.glyphs), np.uint8).reshape(GLYPH_BYTES, len(passage.text))
    return msgspec.structs.replace(passage, glyphs=planes.T.tobytes())


def passage_of_format_1(stored: bytes) -> Passage:
    """Its `turns` are the offsets in its text where a page or a line begins. A record's passage has none."""
    text, start, page, line, turns = _decode_format_1(stored)
    if page:
        return Passage(text, start, pages=tuple((start + turn, page + count) for count, turn in enumerate([0, *turns])))
    return Passage(text, start, line=line) if turns else Passage(text, start, record=line)
