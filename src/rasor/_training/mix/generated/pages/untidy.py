"""Forms as a typewriter fills them: any label, often no colon, and no two bands laid out alike."""

import tomllib
from functools import cache
from pathlib import Path
from random import Random

from rasor._training.mix.generated.draft import Draft, marked, unmarked
from rasor._training.mix.generated.pages.blocks import Block, bold, columns, wrapped
from rasor._training.mix.generated.pages.printing import LINE_BY_LINE, TITLE
from rasor._training.mix.generated.values import Values

_BANDS = "line|line|line|columns|columns|aligned|above|above|stacked|hanging"
_BLANK, _UNKNOWN = 0.13, 0.06
_LONG_KINDS = ("remark", "address", "people")


@cache
def _stock() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


class _Form(Values):
    def __init__(self, chance: Random) -> None:
        super().__init__(chance)
        self.wordings: dict[str, list[str]] = {}
        self.subject = self.word()  # of the whole form, as its title says
        self.owner = ""  # the person whom the form is about
        self._colons = chance.choice((0, 0, 0.5, 1, 1))
        self._case = chance.choice((str.upper, str.upper, str.title, str.title, str.capitalize))
        self._type = bold if self.happens(0.15) else str
        self._values_case = str.upper if self.happens(0.15) else str

    def text(self, name: str) -> str:
        return self.make(_stock()["text"][name])

    def word(self, part: str = "noun") -> str:
        return self._seeded("en_US").word(part_of_speech=part)

    def words(self) -> str:
        text = " ".join(self.word(self.pick("noun|noun|adjective")) for _ in range(self.chance.randint(1, 4)))
        return self.chance.choice((str.title, str.capitalize))(text) + self.make(
            "||||| ##| ({noun})| - {noun}|, {noun}"
        )

    def remark(self) -> str:
        text = self.make(
            "{verb} {word} {word} for {words}|{words} and {word} {word}|{words} at {town} on {date}|{words} - {words}|"
            "To {verb} the {word} of {count} {word}s.|The {word} was {adjective}, and we {verb} it by {date}.|"
            "{verb} the {adjective} {word} with {person} ({code})|{words} of {adjective} {word} in {words}|"
            "{money} for each {word}, if {adjective}|No {word} {word}. {noun} will {verb} the {word}."
        )
        return text[0].upper() + text[1:]

    def verb(self) -> str:
        return self.word("verb")

    def adjective(self) -> str:
        return self.word("adjective")

    def person(self) -> str:
        if self.happens(0.06):
            return self._seeded(self.text("scripts")).name()
        name = super().person()
        short = f"{name[0]}. {self.maybe(self.letters()[0] + '. ', 0.5)}{name.split()[-1]}"
        return self.pick("||||Mr. |Ms. |Dr. ") + (short if self.happens(0.4) else name)

    def company(self) -> str:
        return self._seeded(self.text("scripts")).company() if self.happens(0.08) else super().company()

    def people(self) -> str:
        return self.pick(", |, |; | / ").join(self.person() for _ in range(self.chance.randint(2, 3)))

    def titled(self) -> str:
        return self.make("{person}|{person}, {job}|{person} ({noun})")

    def measure(self) -> str:
        return f"{self.make('{count}|{count}.#|#.##|{count} x {count}|{count}-{count}')} {self.text('units')}"

    def town(self) -> str:
        return self.make("{city}|{city}, {state}|{state}|{country}")

    def timespan(self) -> str:
        return self.make("{date} - {date}|{months}|{days}|{date} to {date}|Q# {year}|Spring {year}|From {date}")

    def field(self, width: int = 200) -> tuple[str, Block]:
        """A label, and the lines of its value. A label like it is asked for too, and is not on the form."""
        heads = _stock()["heads"]
        kind = self.chance.choice([each for each in heads if width > 30 or each not in _LONG_KINDS])
        head, noun = self.pick(heads[kind]), self.word()
        name = f"{noun} {head}".strip() if len(head) < 2 or self.happens(0.55) else head
        if any(name.lower().split()[-1] in key.split() for key in self.wordings if not key.startswith("no ")):
            name = f"{noun} {head}".strip()
        is_bare, other_head = name == head, self.pick(self.pick("|".join(heads.values())))
        other = f"{noun} {other_head}" if is_bare or self.happens(0.5) else f"{self.word()} {head}"
        self.wordings[self.ask(f"no {other}", other)] += self._in_other_words(other.lower(), other.lower().split()[-1])[
            :4
        ]
        field = self.filled(name, self.text("unknown") if self.happens(_UNKNOWN) else self.make(kind), width)
        if head.isalpha() and sum(head.lower() in key.split() for key in self.wordings) <= 2:
            self.wordings[self.ask(name, name)] += self._in_other_words(name.lower(), head.lower())
        return field

    def _in_other_words(self, name: str, head: str) -> list[str]:
        """People seldom ask by the very label: they add a word, offer a choice, or say whose it is."""
        noun, kin = name.removesuffix(head).strip(), self.pick(self.pick("|".join(_stock()["heads"].values()))).lower()
        choices = [[noun or self.word(), self.word()], [head, kin or self.word()]]
        nouns, heads = (self.pick(" or | or |/").join(self.chance.sample(each, 2)) for each in choices)
        asked = [f"{self.text('idle')} {name}", f"{name} {self.text('whose')}", f"{noun} {heads}"]
        asked += [f"{nouns} {head}"] * 2 + [f"{head} of the {noun}"] if noun else [f"{self.subject} {head}"] * 2
        return [f"What is the {each.strip()}?" for each in asked]

    def filled(self, name: str, value: str, width: int = 200) -> tuple[str, Block]:
        key = self.ask(name, name)
        lines = [] if self.happens(_BLANK) else wrapped(self._values_case(value), max(width, 16))
        label = self._type(self._case(name) + self.maybe(":", self._colons))
        return label, [marked(key, line) for line in lines if line]

    def ask(self, key: str, name: str) -> str:
        key, name = f"{key.lower().replace('.', '')} {LINE_BY_LINE}", name.lower().strip(" .")
        self.wordings[key] = [f"What is the {name}?"] * 3 + [name, name.capitalize()]
        return key

    def band(self) -> Block:
        style, count, gap = self.pick(_BANDS), self.chance.randint(2, 4), self.chance.randint
        if style == "line":
            in_line = (self.field(30) for _ in range(count - 1))
            parts = (label + " " * gap(1, 5) + (" ".join(value) or " " * 12) for label, value in in_line)
            return ["".join(part + " " * gap(2, 14) for part in parts).rstrip()]
        if style == "above":
            fields = [self.field(26) for _ in range(count)]
            shift, between = " " * self.chance.choice((0, 0, 1, 3)), self.sometimes([""], 0.2)
            return _side_by_side(
                [[label, *between, *(shift + line for line in value)] for label, value in fields], self
            )
        if style == "stacked":
            label, value = self.field(70)
            return [label, *self.sometimes([""], 0.3), *(" " * gap(0, 1) * 4 + line for line in value[:1]), *value[1:]]
        if style == "columns":
            return _side_by_side(
                [self._rows(gap(1, 3), 26), self.sometimes([""], 0.3) + self._rows(gap(1, 3), 26)], self
            )
        return self._rows(count, 60 if style == "aligned" else 36)

    def _rows(self, count: int, width: int) -> Block:
        rows = []
        for label, value in (self.field(width) for _ in range(count)):
            rows += [(label, "".join(value[:1])), *(("", line) for line in value[1:])]
        if self.happens(0.6) or len(rows) > count:
            return columns(rows, self.chance.randint(1, 7))
        return [(label + " " * self.chance.randint(1, 6) + value).rstrip() for label, value in rows]

    def party(self) -> Block:
        """One of a pair of roles, or both. Others may ask about the form by that party's name."""
        roles = self.chance.sample(self.text("pairs").split("/"), 2)
        names = {
            role: self.make("{person}|{person}|{company}|{noun} {noun}") for role in roles[: self.chance.randint(1, 2)]
        }
        fields = [self.filled(role, name) for role, name in names.items()]
        for role in roles:
            self.wordings[self.ask(role, role)] += [f"Who is the {role.lower()}?"] * 6
        self.owner = names[roles[0]] if fields[0][1] else ""
        if self.happens(0.4):
            return _side_by_side(
                [
                    [label, *value, *self.sometimes(self.address_lines()[:2], 0.6 * bool(value))]
                    for label, value in fields
                ],
                self,
            )
        return [f"{label} {' '.join(value)}".rstrip() for label, value in fields]


def _side_by_side(blocks: list[Block], values: Values) -> Block:
    height = max(map(len, blocks))
    rows = zip(*(block + [""] * (height - len(block)) for block in blocks), strict=True)
    return columns(list(rows), values.chance.randint(3, 14))


def untidy_form(chance: Random) -> Draft:
    form = _Form(chance)
    bands = [form.band() for _ in range(chance.randint(1, 4))]
    parties = set(form.wordings)
    bands += [form.party()] if form.happens(0.3) else []
    parties = set(form.wordings) - parties
    bands += [[" " * chance.randint(0, 70) + form.text("asides")] for _ in range(chance.randint(0, 2))]
    bands += form.sometimes([[f"{form.noun()} {form.text('headings')}".upper()]], 0.4)
    chance.shuffle(bands)
    title = " " * chance.randint(0, 35) + marked(
        TITLE, f"{form.maybe(form.words(), 0.4)} {form.subject} {form.text('titles')}".strip().upper()
    )
    lines = form.sometimes([title, ""], 0.6)
    for band in bands:
        indent = " " * chance.choice((0, 0, 0, 2, 6, 20))
        lines += [indent + line for line in band] + [""] * chance.choice((0, 1, 1, 2))
    written = f" {' '.join(unmarked(' '.join(lines)).lower().split())} "
    wordings = {
        key: asked for key, asked in form.wordings.items() if not key.startswith("no ") or asked[3] not in written
    }
    if len(form.owner.split()) > 1 and form.happens(0.6):
        _ask_by_name(form, wordings, parties)
    return Draft(lines, dict(wordings), sorted(parties), noise=0.015 if form.happens(0.3) else 0.0)


def _ask_by_name(form: _Form, wordings: dict[str, list[str]], parties: set[str]) -> None:
    """The form says nothing of another person, though that one shares half of its owner's name."""
    words, other = form.owner.split(), Values.person(form).split()
    stranger = " ".join([*other[:-1], words[-1]] if form.happens(0.7) else [words[0], other[-1]])
    for key in [key for key in wordings if key not in parties and not key.startswith("no ")]:
        wording = form.pick("What is the {0} for {1}?|What is {1}'s {0}?|What is the {0} of {1}?")
        wordings[f"no {key} {stranger}"] = [wording.format(wordings[key][3], stranger)]
        wordings[key] = [wording.format(wordings[key][3], form.owner)]
