"""Which file of a folder is its index.

Windows cannot replace a file that a reader holds open. There each build writes a file with the next number, and the
highest number is the index.
"""

import os
from contextlib import suppress
from pathlib import Path

from rasor._document.folders import INDEX_FILE

_CAN_REPLACE_OPEN_FILES = os.name != "nt"


def _by_number(folder: Path) -> dict[int, Path]:
    numbered = {int(file.suffix[1:]): file for file in folder.glob(f"{INDEX_FILE}.*") if file.suffix[1:].isdecimal()}
    return {0: folder / INDEX_FILE} | numbered


def current_file(folder: Path) -> Path:
    return max(_by_number(folder).items())[1]


def version_of(file: Path) -> tuple[int, ...]:
    """It differs after each build."""
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def next_file(folder: Path) -> Path:
    number, current = max(_by_number(folder).items())
    return current if _CAN_REPLACE_OPEN_FILES or not current.exists() else folder / f"{INDEX_FILE}.{number + 1}"


def remove_earlier_files(folder: Path) -> None:
    """One that is still open stays until a later build."""
    for _, file in sorted(_by_number(folder).items())[:-1]:
        with suppress(OSError):
            file.unlink()
