"""What Markdown strikes out or does not show. The text stays the file's own, so its blocks say what to pass over."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from rasor._structure.blocks import Block

_SIGN = re.compile(r"~~[^\s~]|<!--|<(?:s|del|strike)>|\[//\]|\[comment\]")
_UNCOUNTED = re.compile(
    r"""
      (?P<code> ^[ ]{0,3}(?P<fence>```|~~~)[\w+ -]*+\r?\n(?s:.{0,20000}?)^[ ]{0,3}(?P=fence) | `[^`\n]{1,500}+` )
    | (?<![~\\])~~(?![\s~]) (?:(?!~~|\n[^\S\n]*\n)(?s:.)){1,5000}+ (?<!\s)~~(?!~)
    | <(?P<tag>s|del|strike)>(?!\s) (?:(?!</?(?P=tag)>)(?s:.))*+ </(?P=tag)>
    | <!-- (?:(?!<!--|-->)(?s:.))*+ -->
    | ^\[(?://|comment)\]:[ ]*(?:\#|<>).*
    """,
    re.VERBOSE | re.MULTILINE,
)


def with_left_out(blocks: Iterable[Block], text: str, start: int, end: int) -> Iterator[Block]:
    matches = _UNCOUNTED.finditer(text, start, end) if _SIGN.search(text, start, end) else ()
    spans = [match.span() for match in matches if not match["code"]][::-1]
    for block in blocks:
        edges: list[int] = []
        while spans and spans[-1][0] < block.end:
            left, right = spans[-1]
            if right > block.start:
                edges += [max(left, block.start) - block.start, right - block.start]
            if right > block.end:
                break
            spans.pop()
        yield replace(block, left_out=tuple(edges)) if edges else block
