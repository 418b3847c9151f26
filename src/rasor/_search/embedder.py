"""A small model that turns a text into a direction, so that texts which mean the same point the same way."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from rasor._errors import RasorError
from rasor._runtime.checkpoints import Checkpoint
from rasor._runtime.config import FolderConfig
from rasor._runtime.conversions import Converter
from rasor._runtime.folder import Folder
from rasor._runtime.tokens import Arrays
from rasor._text.words import encodable

MODEL = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
MOST_TOKENS = 256  # its model card's limit


class EmbedderFolder(Folder[FolderConfig]):
    config_type = FolderConfig
    newest_format = 1
    outputs = ("embedding",)


_CONVERSION = "rasor._search.conversion"
_CONVERTER = Converter(_CONVERSION, _CONVERSION, EmbedderFolder, "embedders-1")


class Embedder:
    """Threads may share it."""

    def __init__(self, folder: EmbedderFolder) -> None:
        self._tokenizer, self._network = folder.tokenizer, folder.network()
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """`[texts, width]`, each of length 1."""
        outputs = self._network.run_all([partial(self._inputs, text) for text in texts])
        vectors = np.concatenate([embedding for [embedding] in outputs])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _inputs(self, text: str) -> Arrays:
        return {"token_ids": np.array([self._tokenizer.encode(encodable(text)).ids], dtype=np.int64)}


@cache
def open_embedder(name: str) -> Embedder:
    """`name` may come from an index, which must not be able to make rasor download whatever it likes."""
    if name != MODEL:
        raise RasorError("this index has the embeddings of another model; run rasor index --semantic again")
    try:
        return Embedder(_CONVERTER.from_checkpoint(Checkpoint(Path(name) if Path(name).is_absolute() else name), True))
    except RasorError as error:
        raise RasorError(f"semantic search needs its model, which keyword search does not: {error}") from error
