"""The labels and headings among a run of paragraphs."""

from collections.abc import Iterator
from itertools import pairwise

from rasor._formats.parts import LONGEST_LABEL, Field, Paragraph, Part, texts_of

_LONGEST_TITLE = 200  # characters
_LONGEST_BOLD_TITLE = 80
_MOST_WORDS_BEFORE_A_STOP = 8


def text_of(part: Part) -> str:
    if isinstance(part, Field) and part.label:
        return f"{part.label.rstrip(': ')}: {part.value}".strip()
    return " ".join(filter(None, texts_of([part])))


def with_labels(parts: list[Part]) -> list[Part]:
    """A field that is alone on its line takes the line above as its label, if that is one."""
    joined: list[Part] = []
    for part in parts:
        above = joined[-1] if joined else None
        if isinstance(part, Field) and not part.label and isinstance(above, Paragraph) and above.kind != "heading":
            before, _, line = above.text.rpartition("\n")
            if len(line) <= LONGEST_LABEL and (line.endswith((":", "?")) or line == part.name):
                joined[-1:] = [above._replace(text=before)] * bool(before)
                part = part._replace(label=line)
        joined.append(part)
    return joined


def reads_as_a_title(text: str) -> bool:
    """Contracts put whole clauses in heading styles, for the sake of their numbers."""
    is_sentence = text.endswith((".", ";", ",")) and len(text.split()) > _MOST_WORDS_BEFORE_A_STOP
    return len(text) <= _LONGEST_TITLE and not is_sentence


def with_bold_headings(parts: list[Part]) -> list[Part]:
    """Where no heading is marked as one, a short bold line above plain text is one."""
    if any(isinstance(part, Paragraph) and part.kind == "heading" and part.level for part in parts):
        return parts
    return [*_promoted(parts), *parts[-1:]]


def _promoted(parts: list[Part]) -> Iterator[Part]:
    for part, below in pairwise(parts):
        if isinstance(part, Paragraph) and part.is_bold and part.kind in ("paragraph", "item"):
            text = part.text
            is_title = len(text) <= _LONGEST_BOLD_TITLE and not set(text) & set(":\n•") and any(map(str.isalpha, text))
            if is_title and not text.endswith(",") and not (isinstance(below, Paragraph) and below.is_bold):
                part = Paragraph(text, "heading", 1)
        yield part
