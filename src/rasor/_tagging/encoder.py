"""The tagger whose scores come from a pretrained encoder, and its file."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from typing import Any, Self

import msgspec
import numpy as np
from tokenizers import Tokenizer

from rasor._chain.compiled import Floats
from rasor._chain.label_set import Scores
from rasor._chain.labels import check_label_count
from rasor._errors import RasorError
from rasor._runtime.config import Precision
from rasor._runtime.session import OnnxNetwork
from rasor._tagging.labeller import Labeller
from rasor._tagging.subwords import Window, WordWindows
from rasor.crf._features.sparse import offsets
from rasor.crf._saving import container
from rasor.crf._saving.model_file import FileColumns
from rasor.crf._text import TextRules

OUTPUT = "emissions"


class Header(msgspec.Struct):
    encoder: str  # the name of the model that training began with
    positions: int
    precision: Precision
    labels: list[str]
    scheme: str | None
    columns: FileColumns
    rules: TextRules
    constraints: container.StoredConstraints = "auto"


class EncoderLabeller(Labeller):
    def __init__(self, header: Header, graph: bytes, tokenizer: Tokenizer, transitions: Floats) -> None:
        constraints = container.restore_constraints(header.constraints)
        super().__init__(header.labels, header.scheme, constraints, header.columns, header.rules)
        self._header, self._graph, self._transitions = header, graph, transitions
        self._windows = WordWindows(tokenizer, header.positions)
        self._network = OnnxNetwork(graph, [OUTPUT], header.precision)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        with container.reading(path, container.WITH_ENCODER, Header) as (header, arrays):
            check_label_count(len(header.labels))
            transitions = container.checked(arrays["transitions"], np.float64, (len(header.labels),) * 2)
            tokenizer = Tokenizer.from_buffer(arrays["tokenizer"].tobytes())
            return cls(header, arrays["network"].tobytes(), tokenizer, transitions)

    def __reduce__(self) -> tuple[type, tuple]:
        return EncoderLabeller, (self._current_header(), self._graph, self._windows.tokenizer, self._transitions)

    def _current_header(self) -> Header:
        constraints = container.store_constraints(self.constraints, self._labelling)
        return msgspec.structs.replace(self._header, constraints=constraints)

    def _to_bytes(self) -> bytes:
        files = {"network": self._graph, "tokenizer": self._windows.tokenizer.to_str().encode()}
        arrays = {name: np.frombuffer(content, np.uint8) for name, content in files.items()}
        return container.to_bytes(
            container.WITH_ENCODER, self._current_header(), arrays | {"transitions": self._transitions}
        )

    def _scores(self, X: list[Sequence], first: int) -> Scores:
        windows = [window for number, x in enumerate(X, first) for window in self._windows(words_of(x, number))]
        outputs = self._network.run_all([partial(_inputs, window) for window in windows])
        rows = [emissions[0, window.labelled] for window, [emissions] in zip(windows, outputs, strict=True)]
        emissions = np.concatenate([np.zeros((0, len(self._labels))), *rows])
        return Scores(emissions, self._transitions, offsets([len(x) for x in X]))


def _inputs(window: Window) -> dict[str, np.ndarray]:
    return {"token_ids": np.array([window.token_ids], np.int64)}


def words_of(x: Sequence[Any], number: int) -> list[str]:
    words = [token[0] if isinstance(token, tuple | list) and len(token) == 1 else token for token in x]
    for position, word in enumerate(words):
        if not isinstance(word, str):
            raise RasorError(f"sequence {number}, token {position}: {word!r:.40} is not a string; give that")
    return words
