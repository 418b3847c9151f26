"""The spaCy component `rasor_tagger`. spaCy imports this module in every process, so the tagger's comes late."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from rasor._errors import RasorError, require_extra, warn_user

require_extra("spacy", "spacy")

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

if TYPE_CHECKING:
    from rasor._tagger import Tagger
    from rasor._tagging.entities import TextEntity

__all__ = ["RasorTagger"]

_FILE = "tagger.crf"


class RasorTagger:
    """Sets `doc.ents`, or `doc.spans[spans_key]`, and each span's `span._.rasor_confidence`.

    The tagger's file is opened on first use, so a saved pipeline, which has its own copy, needs it no longer.
    """

    def __init__(self, path: str | None = None, spans_key: str | None = None, overwrite: bool = False) -> None:
        self._path, self._spans_key, self._overwrite = path, spans_key, overwrite
        self._tagger: Tagger | None = None
        if not Span.has_extension("rasor_confidence"):
            Span.set_extension("rasor_confidence", default=None)

    @property
    def tagger(self) -> "Tagger":
        if self._tagger is None:
            if self._path is None:
                raise RasorError('rasor_tagger has no tagger; add it with config={"path": "people.crf"}')
            self._tagger = _load(self._path)
        return self._tagger

    @tagger.setter
    def tagger(self, tagger: "Tagger") -> None:
        self._tagger = tagger

    def __call__(self, doc: Doc) -> Doc:
        return self._marked(doc, self.tagger.tag(doc.text))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            yield from map(self._marked, batch, self.tagger.tag_many([doc.text for doc in batch]))

    def _marked(self, doc: Doc, entities: list["TextEntity"]) -> Doc:
        spans = [_span(doc, entity) for entity in entities]
        if self._spans_key is not None:
            doc.spans[self._spans_key] = [*([] if self._overwrite else doc.spans.get(self._spans_key, [])), *spans]
            return doc
        if len(apart := filter_spans(spans)) < len(spans):
            warn_user("two entities share one of spaCy's tokens, and doc.ents keeps one; set spans_key to keep both")
        first, second = (apart, list(doc.ents)) if self._overwrite else (list(doc.ents), apart)
        taken = {token.i for span in first for token in span}
        doc.set_ents([*first, *(span for span in second if taken.isdisjoint(range(span.start, span.end)))])
        return doc

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.tagger.save(Path(path, _FILE))

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        self._tagger = _load(Path(path, _FILE))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.tagger.model._to_bytes()

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with TemporaryDirectory() as folder:
            Path(folder, _FILE).write_bytes(content)
            return self.from_disk(folder)


def _load(path: str | Path) -> "Tagger":
    from rasor._tagger import Tagger

    return Tagger.load(path)


def _span(doc: Doc, entity: "TextEntity") -> Span:
    """An entity that ends inside one of spaCy's tokens takes all of it."""
    span = doc.char_span(entity.start, entity.end, entity.type, alignment_mode="expand")
    assert span is not None
    span._.rasor_confidence = entity.confidence
    return span


@Language.factory(
    "rasor_tagger",
    default_config={"path": None, "spans_key": None, "overwrite": False},
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
)
def _make_tagger(nlp: Language, name: str, path: str | None, spans_key: str | None, overwrite: bool) -> RasorTagger:
    return RasorTagger(path, spans_key, overwrite)
