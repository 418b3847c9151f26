"""Turn documents into a table whose every cell quotes its source, ask them questions, and tag entities.

The names in `__all__`, and those of `rasor.crf`, are public. Whatever starts with an underscore may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from rasor._errors import RasorError, RasorWarning
from rasor._former_homes import register as _register_former_homes
from rasor._telemetry import switch_off_telemetry as _switch_off_telemetry

_switch_off_telemetry()
_register_former_homes()

if TYPE_CHECKING:
    from rasor._compat.pipeline import pipeline
    from rasor._document.document import Document
    from rasor._document.read import read_document
    from rasor._fields.records import Record
    from rasor._fields.running import extract
    from rasor._reading.answers import Answer, Hit
    from rasor._reading.reader import Reader
    from rasor._search.index import Index
    from rasor._tagger import Tagger
    from rasor._text.located import Box
    from rasor._training.finetuning import finetune

    __version__: str

__all__ = [
    "Answer",
    "Box",
    "Document",
    "Hit",
    "Index",
    "RasorError",
    "RasorWarning",
    "Reader",
    "Record",
    "Tagger",
    "extract",
    "finetune",
    "pipeline",
    "read_document",
]

# Imported on first use, so that `import rasor` loads no heavy library.
_HOMES = {
    "Answer": "rasor._reading.answers",
    "Box": "rasor._text.located",
    "Document": "rasor._document.document",
    "Hit": "rasor._reading.answers",
    "Index": "rasor._search.index",
    "Reader": "rasor._reading.reader",
    "Record": "rasor._fields.records",
    "Tagger": "rasor._tagger",
    "extract": "rasor._fields.running",
    "finetune": "rasor._training.finetuning",
    "pipeline": "rasor._compat.pipeline",
    "read_document": "rasor._document.read",
}


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version("rasor")
    if name not in _HOMES:
        raise AttributeError(f"module 'rasor' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
