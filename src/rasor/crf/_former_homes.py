"""A pickle names the module of each class in it, so the modules that a release had must still be found."""

import sys
from importlib import import_module
from types import ModuleType

# A module of `rasor.crf` in 0.1.0, and where the classes that its pickles can name are now.
_MOVES = {
    "_attributes": {"Vocabulary": "crf._features.attributes"},
    "_decoder": {"Entity": "_chain.label_set", "LabelSet": "_chain.label_set"},
    "_functions": dict.fromkeys(("Indicator", "Transition", "WordList", "_WordTest"), "crf._features.functions"),
    "_lattice": {"Barriers": "_chain.constraints"},
    "_model": {"Encoder": "crf._features.encoder"},
    "_model_file": {"FileColumns": "crf._saving.model_file"},
    "_schemes": {"Forbidden": "_chain.constraints"},
    "_sparse": dict.fromkeys(("Table", "Weights"), "crf._features.sparse"),
    "_templates": {"Template": "crf._features.templates"},
}


def register() -> None:
    """Python imports a package before it looks for a module in it, so this is in time for any pickle."""
    for kept in "_decoder", "_model":  # or an empty module would take its place
        import_module(f"rasor.crf.{kept}")
    for former, homes in _MOVES.items():
        name = f"rasor.crf.{former}"
        module = sys.modules.setdefault(name, ModuleType(name))
        for moved, home in homes.items():
            setattr(module, moved, getattr(import_module(f"rasor.{home}"), moved))
