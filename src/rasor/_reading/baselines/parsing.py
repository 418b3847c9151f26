"""The logistic regression's view of a text: spaCy's tokens, each with its place in the dependency tree."""

import warnings
from collections.abc import Sequence

import numpy as np

from rasor._errors import RasorError, RasorWarning, require_extra
from rasor._reading.baselines.parse_features import PARSED, feature_inputs
from rasor._runtime.config import ParseInputs
from rasor._runtime.tokens import Arrays, Tokens

_COLUMNS: list[int | str] = ["LOWER", "LEMMA", "TAG", "DEP", "SHAPE", "HEAD", "IS_STOP", "IS_PUNCT"]


class ParseSplitter:
    special_tokens = 0

    def __init__(self, name: str, version: str | None = None) -> None:
        require_extra("spacy", "spacy")
        import spacy

        try:
            self._pipeline = spacy.load(name, exclude=["ner"])
        except OSError as error:
            raise RasorError(f"cannot load the spaCy pipeline {name}; run `python -m spacy download {name}`") from error
        if "parser" not in self._pipeline.pipe_names:
            raise RasorError(f"the spaCy pipeline {name} has no parser; name one that has, such as en_core_web_sm")
        self.pinned = ParseInputs(name, self._pipeline.meta["version"])
        if version not in (None, self.pinned.version):
            message = f"the model was trained on parses of {name} {version}, not {self.pinned.version}"
            warnings.warn(message, RasorWarning, stacklevel=2)

    def split(self, text: str) -> Tokens:
        from spacy.tokens import Doc

        words = [token for token in self._pipeline.make_doc(text) if not token.is_space]
        starts = np.array([word.idx for word in words], dtype=np.int64)
        ends = starts + np.array([len(word) for word in words], dtype=np.int64)
        spaces = [text[end : end + 1].isspace() for end in ends.tolist()]
        parsed = self._pipeline(Doc(self._pipeline.vocab, [word.text for word in words], spaces))
        values = np.ascontiguousarray(parsed.to_array(_COLUMNS)).reshape(-1).view(PARSED)
        return Tokens.of_words(values, starts, ends)

    def inputs(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> Arrays:
        return feature_inputs([(question.values, passage.values) for question, passage in pairs])
