"""Reads the model files that CRFsuite writes. They have no checksum, so every offset and number is checked."""

import struct
from os import PathLike
from pathlib import Path

import numpy as np

from rasor._chain.labels import check_label_count
from rasor._errors import RasorError, first_line
from rasor.crf._features.encoder import Encoder
from rasor.crf._features.plain_names import stored_vocabulary
from rasor.crf._features.sparse import Table, Weights
from rasor.crf._model import Model

_MAGIC = b"lCRF"
# The magic, file size, model type, version, a count that is never filled in, the numbers of labels and attributes,
# and the offsets of the weights, the labels and the attributes.
_HEADER = struct.Struct("<4sI4sI4xIIIII")
_WEIGHTS_HEADER = struct.Struct("<4sII")  # the magic, size and count
_NAMES_HEADER = struct.Struct("<4sI8xII")  # the magic and size; the count and offset of the list of records
_RECORD = struct.Struct("<II")  # a name's number, and its length with the closing 0
_WEIGHT = np.dtype([("is_transition", "<u4"), ("source", "<u4"), ("label", "<u4"), ("value", "<f8")])


def is_crfsuite_model(path: str | PathLike[str]) -> bool:
    try:
        with Path(path).open("rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except OSError:
        return False


def load(path: str | PathLike[str]) -> Model:
    """It has no scheme, since CRFsuite decodes with no constraints."""
    try:
        return _model(Path(path).read_bytes())
    except (ValueError, struct.error) as error:
        raise RasorError(f"{path} is a damaged CRFsuite model ({first_line(error)}): train or copy it again") from error


def _model(content: bytes) -> Model:
    _, size, kind, version, width, attributes, at_weights, at_labels, at_attributes = _HEADER.unpack_from(content)
    _require((kind, version) == (b"FOMC", 100), "it is not a first-order model of version 100")
    _require(size == len(content), f"it has {len(content):,} bytes and should have {size:,}")
    check_label_count(width)
    labels, names = _names(content, at_labels, width), stored_vocabulary(_names(content, at_attributes, attributes))
    magic, size, count = _WEIGHTS_HEADER.unpack_from(content, at_weights)
    _require(magic == b"FEAT" and size == _WEIGHTS_HEADER.size + count * _WEIGHT.itemsize, "its weights are lost")
    weights = np.frombuffer(content, _WEIGHT, count, at_weights + _WEIGHTS_HEADER.size)
    weights = weights[np.lexsort((weights["label"], weights["source"], weights["is_transition"]))]
    keys = weights[["is_transition", "source", "label"]]
    fits = weights["source"] < np.where(weights["is_transition"], width, attributes)
    fits &= (weights["is_transition"] < 2) & (weights["label"] < width) & np.isfinite(weights["value"])
    _require(fits.all() and not (keys[1:] == keys[:-1]).any(), "a weight is out of range, or there twice")
    states, pairs = (weights[weights["is_transition"] == part] for part in (0, 1))
    transitions = np.zeros((width, width))
    transitions[pairs["source"], pairs["label"]] = pairs["value"]
    table = Table.build(states["source"], states["label"], states["value"].astype(np.float64), attributes)
    no_edges = Table.build(np.zeros(0, np.intp), np.zeros(0), np.zeros(0), 0)
    return Model(labels, None, Encoder(None, 0, names, stored_vocabulary(())), Weights(table, no_edges, transitions))


def _names(content: bytes, start: int, count: int) -> list[str]:
    magic, size, stored, at_list = _NAMES_HEADER.unpack_from(content, start)
    _require(magic == b"CQDB" and stored == count, "its names are lost")
    part, names, total = content[start : start + size], [], 0
    for wanted, place in enumerate(np.frombuffer(part, "<u4", count, at_list).tolist()):
        number, length = _RECORD.unpack_from(part, place)
        name, total = part[place + _RECORD.size : place + _RECORD.size + length], total + length
        _require(number == wanted and total < size and name.find(0) == length - 1 >= 0, "a name is cut")
        names.append(name[:-1].decode(errors="surrogateescape"))
    _require(len(set(names)) == count, "a name is there twice")
    return names


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
