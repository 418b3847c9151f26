"""Writing SQuAD's nested format."""

import gzip
from collections.abc import Iterable
from typing import Any

import msgspec

from rasor._data.examples import Example
from rasor._data.labelled import read_examples as read_squad
from rasor._data.prediction_files import read_predictions
from rasor._outputs import Output
from rasor._text.files import is_gzipped

__all__ = ["read_predictions", "read_squad", "write_squad"]


def write_squad(examples: Iterable[Example], output: Output) -> None:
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
    content = msgspec.json.encode({"version": version, "data": data})
    content = msgspec.json.format(content, indent=1) + b"\n"
    with output.writing() as scratch:
        scratch.write_bytes(gzip.compress(content) if is_gzipped(output.path) else content)
