"""What the report and the picture share."""

import re

from rasor._errors import printable


def shortened(text: str, characters: int) -> str:
    """Users' text on one line of limited length."""
    line = re.sub("[\ufffe\uffff]", "\ufffd", printable(" ".join(text.split())))  # XML has no place for these two
    return line if len(line) <= characters else line[: characters - 1] + "…"
