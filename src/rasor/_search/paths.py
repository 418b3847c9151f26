"""What documents' paths say of them."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PurePath

from rasor._document.folders import absolute
from rasor._search.terms import terms_of

_JOINED_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d]{2})(?=\d{4})")  # AcmeLease2030


def short_names(sources: Sequence[str | None]) -> list[str]:
    """Each path below the folder that holds them all, so that a name tells its file from the others."""
    paths = [PurePath(absolute(Path(source))).parts if source else () for source in sources]
    levels = zip(*{parts[:-1] for parts in paths if parts}, strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return ["/".join(parts[shared:]) for parts in paths]


def name_terms(short_name: str, language: str = "en") -> list[str]:
    """So that "the Acme lease" finds acme-lease.pdf and acme/lease.pdf. A path is always read as English too."""
    words = re.sub(r"(?<=.)\.[^\W\d]\w{0,7}(?:\.gz)?$", "", short_name)
    both = f"{words} {_JOINED_WORDS.sub(' ', words)}"
    return list(dict.fromkeys(terms_of(both) + terms_of(both, language)))
