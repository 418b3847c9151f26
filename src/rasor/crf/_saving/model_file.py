"""A fitted `CRF` as a header and arrays."""

from os import PathLike
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from rasor._chain.labels import check_label_count
from rasor.crf._features.encoder import Encoder
from rasor.crf._features.plain_names import stored_vocabulary
from rasor.crf._features.sparse import Table, Weights
from rasor.crf._features.templates import Template
from rasor.crf._model import Model
from rasor.crf._saving import container, crfsuite_file
from rasor.crf._saving.container import Arrays, StoredConstraints, checked
from rasor.crf._text import TextRules

_KIND = "CRF"


class FileColumns(msgspec.Struct, frozen=True):
    """The columns of a data file that the command line trained on."""

    inputs: tuple[int, ...]
    label: int | None = None  # None is the format's usual one


class Extras(msgspec.Struct):
    """What the file keeps beside the model."""

    parameters: dict[str, bool | int | float | str | None]
    constraints: StoredConstraints
    file_columns: FileColumns | None
    text_rules: TextRules = msgspec.field(default_factory=TextRules)


class _Header(msgspec.Struct):
    labels: list[str]
    scheme: str | None
    features: Literal["given", "default-1", "template"]
    template: str
    columns: int
    states: list[str]
    edges: list[str]
    extras: Extras


def to_bytes(model: Model, extras: Extras) -> bytes:
    features = model.encoder.features
    template = features.text if isinstance(features, Template) else ""
    kind: Literal["given", "default-1", "template"] = "template" if template else "default-1" if features else "given"
    states, edges = model.encoder.states.names(), model.encoder.edges.names()
    header = _Header(model.labels, model.scheme, kind, template, model.encoder.columns, states, edges, extras)
    arrays = {"transitions": model.weights.transitions}
    for part, table in (("states", model.weights.states), ("edges", model.weights.edges)):
        arrays |= {f"{part}.{name}": array for name, array in table._asdict().items()}
    return container.to_bytes(_KIND, header, arrays)


def load(path: str | PathLike[str]) -> tuple[Model, Extras]:
    if crfsuite_file.is_crfsuite_model(path):
        return crfsuite_file.load(path), Extras({}, None, None)
    with container.reading(path, _KIND, _Header) as (header, arrays):
        width = len(header.labels)
        check_label_count(width)
        features = Template(header.template) if header.features == "template" else "default"
        vocabularies = stored_vocabulary(header.states), stored_vocabulary(header.edges)
        encoder = Encoder(None if header.features == "given" else features, header.columns, *vocabularies)
        weights = Weights(
            _table(arrays, "states", len(encoder.states), width),
            _table(arrays, "edges", len(encoder.edges), width * width),
            checked(arrays["transitions"], np.float64, (width, width)),
        )
        return Model(header.labels, header.scheme, encoder, weights), header.extras


def holds_model(path: Path) -> bool:
    return container.holds(path, _KIND)


def _table(arrays: Arrays, part: str, attributes: int, width: int) -> Table:
    starts = checked(arrays[f"{part}.starts"], np.uint32, (attributes + 1,))
    cells = checked(arrays[f"{part}.cells"], np.uint32, (int(starts[-1]),))
    if (starts[1:] < starts[:-1]).any() or (cells >= width).any():
        raise ValueError("an index is out of range")
    return Table(starts, cells, checked(arrays[f"{part}.weights"], np.float64, cells.shape))
