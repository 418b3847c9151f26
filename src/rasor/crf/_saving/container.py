"""The model file: safetensors, with a format version, a checksum, and a JSON header stored as one more array."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rasor._chain.constraints import Constraints, Forbidden
from rasor._chain.label_set import LabelSet
from rasor._errors import RasorError, first_line
from rasor._files import replacing

VERSION = 1
WITH_ENCODER = "Tagger"  # the kind of file that a tagger with an encoder has
_FORMAT = "rasor-crf"
_UNREADABLE = OSError, SafetensorError, ValueError, KeyError, TypeError, RecursionError

Header = TypeVar("Header")
Arrays = dict[str, NDArray]
StoredConstraints = str | list[tuple[str | int | None, str | int | None]] | None


def to_bytes(kind: str, header: Any, arrays: Arrays) -> bytes:
    # The standard library's JSON, unlike msgspec's, keeps a lone surrogate in a name.
    arrays = {**arrays, "header": np.frombuffer(json.dumps(msgspec.to_builtins(header)).encode(), np.uint8)}
    # One metadata entry, as safetensors orders several at random and equal models should be equal files.
    return save(arrays, {_FORMAT: json.dumps({"version": VERSION, "kind": kind, "sha256": _checksum(arrays)})})


def write(path: str | PathLike[str], content: bytes) -> None:
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(content)


@contextmanager
def reading(path: str | PathLike[str], kind: str, header_type: type[Header]) -> Iterator[tuple[Header, Arrays]]:
    """Yield the header and the arrays. A ValueError or KeyError in the block reports the file as damaged."""
    if not Path(path).is_file():
        raise RasorError(f"cannot read {path}: there is no such file; name a saved CRF model")
    try:
        with safe_open(path, "numpy") as file:
            about = _about(file)
            newer = about["version"] > VERSION
            arrays = {} if newer else {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        stored_kind, checksum = (kind, "") if newer else (about["kind"], about["sha256"])
    except _UNREADABLE as error:
        raise RasorError(
            f"{path} is not a rasor CRF model, or is damaged ({first_line(error)}): train or copy it again"
        ) from error
    if newer:
        raise RasorError(f"{path} has format version {about['version']} and this rasor reads {VERSION}: upgrade rasor")
    if stored_kind != kind:
        raise RasorError(f"{path} holds a {stored_kind!s:.20}, not a {kind}: open it with that class's load method")
    try:
        if checksum != _checksum(arrays):
            raise ValueError("its checksum is wrong")
        yield msgspec.convert(json.loads(arrays["header"].tobytes()), header_type), arrays
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise RasorError(f"{path} is damaged ({first_line(error)}): train or copy it again") from error


def holds(path: Path, kind: str) -> bool:
    """Whether the file says that it is a model of this kind. Its arrays are not read."""
    try:
        with safe_open(path, "numpy") as file:
            return _about(file)["kind"] == kind
    except _UNREADABLE:
        return False


def checked(array: NDArray, dtype: type, shape: tuple[int, ...]) -> NDArray:
    """The kernels check no bounds, so a file's arrays are checked here."""
    if array.dtype != dtype or array.shape != shape or not np.isfinite(array).all():
        raise ValueError("an array has the wrong type, shape or values")
    return array.copy()


def store_constraints(constraints: Constraints, label_set: LabelSet) -> StoredConstraints:
    """A function cannot be stored, but the pairs that it forbids can."""
    if not callable(constraints):
        return constraints if isinstance(constraints, str) else None
    ends = [*label_set.labels, None]
    return [(ends[previous], ends[label]) for previous, label in np.argwhere(~label_set.allowed)]


def restore_constraints(stored: StoredConstraints) -> Constraints:
    return Forbidden(frozenset(stored)) if isinstance(stored, list) else stored


def _about(file: Any) -> dict[str, Any]:
    return json.loads((file.metadata() or {})[_FORMAT])


def _checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
