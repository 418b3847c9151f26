"""The retriever by meaning, and the embeddings that an index stores for it."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice

import numpy as np

from rasor._progress import Progress
from rasor._runtime.graphs.graph import INT8, INT32, UINT8, NamedGraph
from rasor._runtime.network import Network
from rasor._runtime.session import OnnxNetwork
from rasor._search import embedder
from rasor._search.store import Store, StoredVector

WEIGHT = 12.0  # log-probability for the whole range of the cosine; chosen by benchmarks/semantic_search.py
_TEXTS_AT_A_TIME = 128
_ZERO = 64  # the question gets seven bits, since without VNNI a sum of two products would overflow with eight


def similarities(store: Store, question: str) -> np.ndarray:
    assert store.embedder
    asked = embedder.open_embedder(store.embedder)([question])
    scale = (_ZERO - 1) / np.abs(asked).max()
    inputs = {"asked": np.round(asked * scale + _ZERO).astype(np.uint8), "vectors": store.vectors}
    [[products]] = _multiplier().run_all([lambda: inputs])
    sums, lengths = store.vector_sums_and_lengths
    return (products[0] - _ZERO * sums) / scale / lengths


@cache
def _multiplier() -> Network:
    """The time goes to reading memory, and NumPy has no fast product of bytes."""
    graph = NamedGraph({}, "int8")
    asked, vectors = graph.input("asked", UINT8, [1, "width"]), graph.input("vectors", INT8, ["width", "passages"])
    products = graph.op("MatMulInteger", asked, vectors)  # given a zero point, it would take five times as long
    return OnnxNetwork(graph.serialize({"products": (products, INT32, 2)}), ["products"], "int8", threads=1)


def semantic(store: Store, question: str) -> np.ndarray:
    return WEIGHT * similarities(store, question)


def embedded(texts: Iterable[str], count: int, earlier: Mapping[bytes, bytes]) -> Iterator[StoredVector]:
    """A text that the earlier index holds, in whichever file, keeps its vector."""
    texts, embed = iter(texts), embedder.open_embedder(embedder.MODEL)
    with Progress("embedding", count) as bar:
        while batch := [(_digest(text), text) for text in islice(texts, _TEXTS_AT_A_TIME)]:
            new = {digest: text for digest, text in batch if digest not in earlier}
            made = dict(zip(new, map(_in_bytes, embed(list(new.values())) if new else ()), strict=True))
            yield from (StoredVector(digest, made.get(digest) or earlier[digest]) for digest, _ in batch)
            bar.advance(len(batch))


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:16]


def _in_bytes(vector: np.ndarray) -> bytes:
    """Only the direction counts, so the scale need not be stored."""
    return np.round(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes()
