"""Generated orders in any number of layouts, and a reader that is right as often as a test wants."""

import random
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from rasor import Document
from rasor._fields.fields import read_fields
from rasor._fields.learning.learned import Example
from rasor._fields.learning.study import Opinion, Study
from rasor._reading.softmax import Span
from rasor._values.document import DocumentValues

FIELDS = read_fields(
    {
        "reference": "What is the reference?",
        "client": "Who is the client?",
        "amount": {"question": "What is the amount?", "type": "money"},
        "deadline": {"question": "When is the deadline?", "type": "date"},
    }
)
NAMES = [field.name for field in FIELDS]
# Each field has two rivals of its own shape, which only their labels tell from it.
SLOTS = [f"{name}{rival}" for name in NAMES for rival in ("", " 2", " 3")]


def _word(chance):
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3)).title()


def _value(slot, chance):
    if slot.startswith("reference"):
        return f"{chance.choice('KLMN')}-{chance.randrange(10**4, 10**5)}"
    if slot.startswith("client"):
        return " ".join(_word(chance) for _ in range(chance.randint(1, 3)))
    if slot.startswith("amount"):
        return Decimal(chance.randrange(10**3, 10**6)) / 100
    return date(2031, 1, 1) + timedelta(chance.randrange(3000))


def _written(value):
    return f"${value:,.2f}" if isinstance(value, Decimal) else str(value)


def _as_form(pairs):
    return "\n".join(f"{label}: {value}" for label, value in pairs)


def _as_columns(pairs):
    rows = [pairs[start : start + 3] for start in range(0, len(pairs), 3)]
    return "\n\n".join("\n".join("".join(f"{pair[side]:26}" for pair in row) for side in (0, 1)) for row in rows)


def _as_prose(pairs):
    return " ".join(f"It is agreed that the {label.lower()} shall be {value} from now on." for label, value in pairs)


class Order(NamedTuple):
    document: Document
    values: dict  # by slot

    def study(self, reads=None):
        """`reads` is the slot that the reader takes for each field. Without it, the reader finds nothing."""
        values = DocumentValues.of(self.document)
        opinions = {of.name: self._opinion(of, values, (reads or {}).get(of.name)) for of in FIELDS}
        questions = {of.name: of.settings.question for of in FIELDS}
        return Study(self.document, values, {of.name: of.type for of in FIELDS}, opinions, questions)

    def _opinion(self, of, values, slot):
        if self.values.get(slot) is None:
            return Opinion(absent=0.9)
        words = _written(self.values[slot])
        start = self.document.text.index(words)
        mention = of.type and next(each for each in values.mentions(of.type)[0] if each.start == start)
        return Opinion((Span(0, start, start + len(words), 0.0, 0.9, mention),), True, 0.05)

    def example(self, reads=None, **corrected):
        return Example(self.study(reads), {name: self.values[name] for name in NAMES} | corrected)

    def is_right(self, name, answer):
        found = answer and (answer.mention.value if answer.mention else self.document.text[answer.start : answer.end])
        return found == self.values[name]


def order(layout, number, without=()):
    """A layout has its own made-up labels, in its own order. The slots in `without` are left out."""
    fixed, chance = random.Random(f"layout {layout}"), random.Random(f"order {layout} {number}")
    labels = {slot: f"{_word(fixed)} {_word(fixed)}" for slot in fixed.sample(SLOTS, len(SLOTS))}
    values = {slot: None if slot in without else _value(slot, chance) for slot in SLOTS}
    pairs = [(label, _written(values[slot])) for slot, label in labels.items() if slot not in without]
    heading, terms = (" ".join(_word(fixed) for _ in range(count)) for count in (4, 20))
    remarks = "".join(f"{_word(chance)}\n" for _ in range(chance.randrange(3)))
    body = [_as_form, _as_columns, _as_prose][layout % 3](pairs)
    return Order(Document(f"{heading}\n{remarks}\n{body}\n\n{terms}.\n"), values)


def reading(skill, seed):
    """For `reads`: each field's own slot with this chance, or else a rival."""
    chance = random.Random(seed)
    return {name: name if chance.random() < skill else f"{name} {chance.choice('23')}" for name in NAMES}
