"""`*.pdf` as an argument on Windows, whose shells leave it to the program.

Typer would expand every argument, and so turn the question "What?" into a file named Whats.
"""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

_SHELL_EXPANDS = os.name != "nt"


def expanded(paths: Iterable[Path]) -> list[Path]:
    """A pattern that matches nothing stays, to be reported as a missing file."""
    return [found for path in paths for found in _matches(str(path)) or [path]]


def names_files(argument: str) -> bool:
    """Whether an argument that may be a question is a pattern instead."""
    return "*" in argument and not argument.endswith("?") and bool(_matches(argument))


def _matches(pattern: str) -> list[Path]:
    if _SHELL_EXPANDS or not {"*", "?"} & set(pattern):
        return []
    pattern = pattern.replace("[", "[[]")  # a name on Windows may hold brackets, but never * or ?
    return [Path(name) for name in sorted(glob.glob(pattern, recursive=True))]  # noqa: PTH207
