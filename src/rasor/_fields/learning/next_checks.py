"""Which documents would teach the most if they were checked next."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from rasor._fields.learning.resemblance import Sketch


class Outlook(msgspec.Struct, frozen=True):
    doubt: float  # how many of its cells are expected to be wrong
    familiarity: float
    sketch: Sketch


class Suggestion(NamedTuple):
    source: str
    reason: str


def to_check_next(outlooks: Mapping[str, Outlook], count: int = 5) -> list[Suggestion]:
    worst = sorted(outlooks, key=lambda source: -outlooks[source].doubt)[:count]
    return [Suggestion(source, "its cells are in doubt") for source in worst]
