"""Which hyphens at the ends of lines belong to their words."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

from rasor._formats.page import Run
from rasor._text.located import reworded, substitute
from rasor._text.wording import BROKEN

_LAST_WORD, _FIRST_WORD = re.compile(r"[\w-]*"), re.compile(r"\w*")  # the former is matched backwards
_BROKEN = re.compile(BROKEN)
_PUNCTUATION = ".,;:!?()[]{}\"'“”‘’"
_TENS = re.compile(r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty")
_NUMBER = re.compile(rf"one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|{_TENS.pattern}")
_COUNTED = re.compile(
    rf"(?:{_NUMBER.pattern}|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|half|quarter"
    r"|hour|day|week|month|year|way|time|sided|page|bedroom)s?"
)
_FIRST_HALVES = re.compile(r"non|self|well|half|cross|quasi|vice|third|full|short|high|low|all")
_SECOND_HALVES = re.compile(r"based|related|specific|free|term|party|owned|known|level|only|up|off|friendly|called")
_ENDINGS = re.compile(r"e[rd]|est|ing|ly|ness|ish|less|sense|age|ened|(?:light|way|fall|cut|com|hand|word)\w*")
_CONJUNCTIONS = ("and", "or")


class Hyphens:
    """The document's own spelling decides; failing that, the habits of English."""

    def __init__(self, runs: list[Run]) -> None:
        """It marks the hyphens in question, for `mend` to settle once the lines are joined."""
        for run in runs:
            if run.text.endswith(("-", "‐")) and run.text[-2:-1].isalpha():
                run.text = reworded(run.text, run.text[:-1] + BROKEN)
        self._text = " ".join(run.text for run in runs)

    def mend(self, text: str) -> str:
        if BROKEN not in text:
            return text
        pieces = text.split(BROKEN)
        halves = ((_LAST_WORD.match(left[:-60:-1]), _FIRST_WORD.match(right)) for left, right in pairwise(pieces))
        joints = (self._between(left[0][::-1], right[0]) for left, right in halves if left and right)
        return substitute(_BROKEN, lambda _: next(joints), text)

    @cached_property
    def _uses(self) -> Counter[str]:
        whole = re.sub(rf"{BROKEN}\s*\S*", BROKEN, self._text.lower())
        uses: Counter[str] = Counter()
        for word, count in Counter(whole.split()).items():
            uses[word.strip(_PUNCTUATION)] += count
        return uses

    def _between(self, left: str, right: str) -> str:
        first, second = left.rpartition("-")[2].lower(), right.lower()
        if not (first.isalpha() and right[:1].isalpha()):
            return "-"
        solid, hyphenated = self._uses[first + second], self._uses[f"{first}-{second}"]
        if solid or hyphenated:
            return "-" * (hyphenated > solid)
        if second in _CONJUNCTIONS and len(first) > 2 and self._uses[first]:  # "short- and long-term"
            return "- "
        if len(first) == 1 or (right[0].isupper() and not left.isupper()):
            return "-"
        return "-" * (
            "-" in left  # typesetters break a compound only at its hyphens
            or bool(_NUMBER.fullmatch(first) and _COUNTED.fullmatch(second))
            or bool(_FIRST_HALVES.fullmatch(first) and not _ENDINGS.fullmatch(second))
            or bool(_SECOND_HALVES.fullmatch(second) and len(first) > 3)
            or all(len(half) > 3 and self._uses[half] for half in (first, second))
        )
