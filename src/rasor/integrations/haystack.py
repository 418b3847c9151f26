"""Haystack components: a reader, and a converter for the formats that rasor reads."""

import math
import mimetypes
import os
from collections import defaultdict
from email.message import Message
from pathlib import Path
from typing import Any

from rasor._document import read
from rasor._document.document import Document as RasorDocument
from rasor._errors import RasorError, require_count, require_extra, warn_user
from rasor._formats.file import File
from rasor._reading.answers import Answer
from rasor._reading.reader import Reader
from rasor.integrations._pages import page_runs

require_extra("haystack", "haystack")

from haystack import Document, ExtractedAnswer, component, default_to_dict
from haystack.components.converters.utils import normalize_metadata
from haystack.core.serialization import allow_deserialization_module
from haystack.dataclasses import ByteStream

__all__ = ["RasorConverter", "RasorReader"]

# Haystack loads a saved pipeline's components only from modules that it was told of.
allow_deserialization_module(__name__)

_FOR_TORCH_READERS = {
    *("device", "token", "model_kwargs", "calibration_factor"),
    *("max_seq_length", "stride", "max_batch_size", "answers_per_seq"),
}
_LEAST_CANDIDATES = 20
# Python knows these types only from a system's own table, which a container seldom has.
_ENDINGS = {
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
    "application/vnd.oasis.opendocument.text": ".odt",
    "application/vnd.oasis.opendocument.spreadsheet": ".ods",
    "application/vnd.ms-outlook": ".msg",
    "application/epub+zip": ".epub",
    "application/xhtml+xml": ".xhtml",
    "application/x-ndjson": ".jsonl",
    "application/jsonl": ".jsonl",
    "image/webp": ".webp",
    "text/plain": "",  # also what a missing type stands for, so the content decides
}


@component
class RasorReader:
    """Takes the place of `TransformersExtractiveReader`, with the same inputs and outputs.

    `model`, `int8` and `threads` are as for `Reader.load`. With `no_answer`, one more answer has no text, and its
    score is the chance that the documents give none. Settings that only a PyTorch reader has are named in a warning.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        top_k: int = 20,
        score_threshold: float | None = None,
        no_answer: bool = True,
        overlap_threshold: float | None = 0.01,
        int8: bool = False,
        threads: int | None = None,
        **unused: Any,
    ) -> None:
        if unknown := sorted(unused.keys() - _FOR_TORCH_READERS):
            raise RasorError(f"RasorReader has no setting {unknown[0]}; check its spelling")
        _warn_unused(unused)
        self.model, self.int8, self.threads = None if model is None else os.fspath(model), int8, threads
        self.top_k, self.score_threshold = require_count("top_k", top_k), score_threshold
        self.no_answer, self.overlap_threshold = no_answer, overlap_threshold
        self._reader: Reader | None = None

    def to_dict(self) -> dict[str, Any]:
        return default_to_dict(self, **{name: value for name, value in vars(self).items() if name[0] != "_"})

    def warm_up(self) -> None:
        self._reader = self._reader or Reader.load(self.model, int8=self.int8, threads=self.threads)

    @component.output_types(answers=list[ExtractedAnswer])
    def run(
        self,
        query: str,
        documents: list[Document],
        top_k: int | None = None,
        score_threshold: float | None = None,
        max_seq_length: int | None = None,
        stride: int | None = None,
        max_batch_size: int | None = None,
        answers_per_seq: int | None = None,
        no_answer: bool | None = None,
        overlap_threshold: float | None = None,
    ) -> dict[str, Any]:
        """The answers, best first. They overlap only if `overlap_threshold` is None, or at least 1."""
        sizes = {"max_seq_length": max_seq_length, "stride": stride}
        _warn_unused(sizes | {"max_batch_size": max_batch_size, "answers_per_seq": answers_per_seq})
        if not documents:
            return {"answers": []}
        self.warm_up()
        assert self._reader
        most, overlap = require_count("top_k", top_k or self.top_k), _either(overlap_threshold, self.overlap_threshold)
        texts = [each.content or "" for each in documents]
        # More than are asked for, so that the chance of no answer does not depend on top_k.
        found = self._reader.answer(
            query, texts, top_k=max(most, _LEAST_CANDIDATES), overlap=overlap is None or overlap >= 1
        )
        answers = [_extracted(query, each, documents[each.document]) for each in found[:most]]
        if _either(no_answer, self.no_answer):
            answers.append(ExtractedAnswer(query, _none_is_right(found, self._reader)))
        least = _either(score_threshold, self.score_threshold) or 0
        return {"answers": sorted((each for each in answers if each.score >= least), key=lambda each: -each.score)}


def _none_is_right(answers: list[Answer], reader: Reader) -> float:
    """One document's answers exclude each other. So do all the answers of a model that cannot abstain."""
    are_apart = reader._scorer.config.abstention is not None
    chances: defaultdict[int, float] = defaultdict(float)
    for answer in answers:
        chances[answer.document if are_apart else 0] += answer.score
    return math.prod(max(0.0, 1 - chance) for chance in chances.values())


def _either(given: Any, otherwise: Any) -> Any:
    return otherwise if given is None else given


def _warn_unused(settings: dict[str, Any]) -> None:
    if names := [name for name, value in settings.items() if value is not None]:
        warn_user(f"RasorReader has no use for {', '.join(names)}, and goes on without")


def _extracted(query: str, answer: Answer, document: Document) -> ExtractedAnswer:
    meta: dict[str, Any] = {"yes_no": answer.value} if isinstance(answer.value, bool) else {}
    if isinstance(first_page := document.meta.get("page_number"), int):
        meta["answer_page_number"] = first_page + (document.content or "").count("\f", 0, answer.start)
    offsets = ExtractedAnswer.Span(answer.start, answer.end)
    return ExtractedAnswer(query, answer.score, answer.text, document, document_offset=offsets, meta=meta)


@component
class RasorConverter:
    """Turns files of any kind that `rasor ask` reads into documents, with a form feed between pages."""

    def __init__(self, encoding: str | None = None, ocr: bool = False, store_full_path: bool = False) -> None:
        read.require_settings(encoding, ocr)
        self.encoding, self.ocr, self.store_full_path = encoding, ocr, store_full_path

    @component.output_types(documents=list[Document])
    def run(
        self, sources: list[str | Path | ByteStream], meta: dict[str, Any] | list[dict[str, Any]] | None = None
    ) -> dict[str, list[Document]]:
        """A document for each source. One that cannot be read is named in a warning, and left out."""
        documents = []
        for source, given in zip(sources, normalize_metadata(meta, len(sources)), strict=True):
            own = dict(source.meta) if isinstance(source, ByteStream) else {"file_path": os.fspath(source)}
            try:
                text = _with_form_feeds(self._read(source))
            except RasorError as error:
                warn_user(f"skipped: {error}")
                continue
            if own.get("file_path") and not self.store_full_path:
                own["file_path"] = Path(own["file_path"]).name
            documents.append(Document(content=text, meta=own | given))
        return {"documents": documents}

    def _read(self, source: str | Path | ByteStream) -> RasorDocument:
        if not isinstance(source, ByteStream):
            return read.read_document(source, encoding=self.encoding, ocr=self.ocr)
        header = Message()
        header["Content-Type"] = source.mime_type or source.meta.get("content_type") or ""
        name = os.fspath(source.meta.get("file_path") or source.meta.get("file_name") or "a stream")
        if not Path(name).suffix:
            kind = header.get_content_type()
            name += _ENDINGS.get(kind, mimetypes.guess_extension(kind) or "")
        encoding = source.meta.get("encoding") or header.get_content_charset() or self.encoding
        read.require_settings(encoding, self.ocr)
        return read.extract(File(source.data, name, encoding, self.ocr))


def _with_form_feeds(document: RasorDocument) -> str:
    parts, reached = [], 1
    for page, text in page_runs(document):
        parts += ["\f" * ((page or 0) - reached), text]
        reached = max(reached, page or 0)
    return "".join(parts)
