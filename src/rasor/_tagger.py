"""`Tagger`: raw text in, entities out."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from rasor._document.document import Document
from rasor._errors import RasorError, require_extra
from rasor._tagging.entities import TextEntity, entities_of
from rasor._tagging.features import fit_features, usual_crf
from rasor._tagging.labeller import Labeller, examples_of
from rasor._tagging.opening import open_labeller
from rasor.crf._corpora.corpus import Corpus
from rasor.crf._corpora.examples import choose_columns
from rasor.crf._corpora.exports import read_pairs
from rasor.crf._corpora.marked import corpus_of
from rasor.crf._corpora.reading import read_corpus
from rasor.crf._corpora.records import Notes
from rasor.crf._saving import container
from rasor.crf._text import TextRules

Place = str | os.PathLike[str]


class Tagger:
    """Finds entities in raw text. Get one from `train` or `load`. Threads may share it."""

    def __init__(self, model: Labeller) -> None:
        if not isinstance(model, Labeller):
            raise RasorError("a Tagger comes from Tagger.train(data) or Tagger.load(path)")
        self._model = model

    @classmethod
    def train(
        cls,
        data: Place | Iterable[Any],
        encoder: Place | None = None,
        *,
        epochs: float | None = None,
        learning_rate: float | None = None,
        checkpoints: Place | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Learn from a file of labelled text, or from pairs `(text, [(start, end, type)])`.

        `encoder` names a BERT-like or RoBERTa-like model on the Hugging Face Hub, or its folder. Only then do
        `epochs` and `learning_rate` count, and `checkpoints`, a folder from which the same call goes on if stopped.
        """
        if encoder is None and (epochs, learning_rate, checkpoints) != (None, None, None):
            raise RasorError("epochs, learning_rate and checkpoints are for an encoder; name one, or leave them out")
        corpus = _corpus(data, encoding)
        examples = examples_of(corpus, choose_columns(corpus, None, None, words_alone=True))
        if encoder is None:
            return cls(fit_features(usual_crf(), examples))
        require_extra("train", "torch", "transformers")
        from rasor._training.tagging import train_encoder

        folder = None if checkpoints is None else Path(checkpoints)
        return cls(train_encoder(examples, os.fspath(encoder), epochs, learning_rate, folder, resume=True).exported())

    @classmethod
    def load(cls, path: Place) -> Self:
        """Open what `save` or `rasor crf train` wrote."""
        return cls(open_labeller(Path(path)))

    def save(self, path: Place) -> None:
        """Write one versioned file, atomically and without pickle."""
        container.write(path, self._model._to_bytes())

    @property
    def model(self) -> Labeller:
        """It takes lists of words, and has the decoding methods and the `constraints` of a `CRF`."""
        return self._model

    def tag(self, text: str | Document) -> list[TextEntity]:
        """The entities in the order of the text, which may be of any length."""
        return next(entities_of(self._model, [_text_of(text)]))

    def tag_many(self, texts: Iterable[str | Document]) -> list[list[TextEntity]]:
        """The same as `tag` for each text, but faster."""
        if isinstance(texts, str | bytes | Document) or not isinstance(texts, Iterable):
            raise RasorError(f"texts is one {type(texts).__name__}; give a list of texts, or call tag")
        return list(entities_of(self._model, map(_text_of, texts)))


def _text_of(text: str | Document) -> str:
    if not isinstance(text, str | Document):
        raise RasorError(f"the text is {text!r:.40}; give a string or a Document")
    return text if isinstance(text, str) else text.text


def _corpus(data: Place | Iterable[Any], encoding: str | None) -> Corpus:
    if isinstance(data, str | os.PathLike):
        return read_corpus(Path(data), trains=True, encoding=encoding)
    if not isinstance(data, Iterable):
        raise RasorError(f"data is {data!r:.40}; give a path, or pairs (text, [(start, end, type), ...])")
    notes = Notes()
    return corpus_of(list(read_pairs(data, notes)), "the data", TextRules(), True, notes)
