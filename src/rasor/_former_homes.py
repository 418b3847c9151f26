"""A pickle names the module of each class in it, so the modules that a release had must still be found."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# A module that a release had, and the module that now has the names which pickles ask it for.
_MOVES = {
    "rasor._reading.pipeline": "rasor._compat.pipeline",
    "rasor._text.blocks": "rasor._structure.blocks",
    "rasor._text.document": "rasor._document.document",
    "rasor.crf._attributes": "rasor.crf._features.attributes",
    "rasor.crf._functions": "rasor.crf._features.functions",
    "rasor.crf._lattice": "rasor._chain.constraints",
    "rasor.crf._model_file": "rasor.crf._saving.model_file",
    "rasor.crf._schemes": "rasor._chain.constraints",
    "rasor.crf._sparse": "rasor.crf._features.sparse",
    "rasor.crf._templates": "rasor.crf._features.templates",
}


class _Importer:
    """Python asks it last, and so only for a module that has no file."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _MOVES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """None asks for an ordinary module."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_MOVES[module.__name__])


def register() -> None:
    """Python imports a package before it looks for a module in it, so `import rasor` is in time for any pickle."""
    sys.meta_path.append(_Importer())
