"""Writing SQuAD's nested format."""

import gzip
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from rasor._data.examples import Example
from rasor._data.labelled import read_examples as read_squad
from rasor._data.prediction_files import read_predictions
from rasor._errors import RasorError
from rasor._files import replacing
from rasor._text.files import is_gzipped, read_json

__all__ = ["read_predictions", "read_squad", "require_replaceable", "write_squad"]

_WRITER = "rasor check"


class _Mark(msgspec.Struct):
    written_by: str = ""


def require_replaceable(path: Path) -> None:
    """An earlier clean copy may be replaced; any other file is somebody's data."""
    if path.is_file() and path.stat().st_size:
        try:
            ours = read_json(path, _Mark, "a SQuAD file").written_by == _WRITER
        except RasorError:
            ours = False
        if not ours:
            raise RasorError(f"{path} already holds something other than a clean copy; choose another --out")


def write_squad(examples: Iterable[Example], path: Path) -> None:
    articles: dict[int, tuple[str, dict[str, list[dict[str, Any]]]]] = {}
    version = "1.1"
    for example in examples:
        question: dict[str, Any] = {"id": example.id, "question": example.question}
        if example.references is not None:
            question["answers"] = [{"text": answer.text, "answer_start": answer.start} for answer in example.spans]
            question["is_impossible"] = not example.references
            version = version if example.references else "v2.0"
        _, paragraphs = articles.setdefault(example.article, (example.title, {}))
        paragraphs.setdefault(example.context, []).append(question)
    data = [
        {"title": title, "paragraphs": [{"context": context, "qas": qas} for context, qas in paragraphs.items()]}
        for title, paragraphs in articles.values()
    ]
    content = msgspec.json.encode({"version": version, "written_by": _WRITER, "data": data})
    content = msgspec.json.format(content, indent=1) + b"\n"
    with replacing(path) as scratch:
        scratch.write_bytes(gzip.compress(content) if is_gzipped(path) else content)
