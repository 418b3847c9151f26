"""Forms: labels and values in many layouts, some of them left blank."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from rasor._training.mix.generated.draft import Draft, aligned, markdown, marked, spread
from rasor._training.mix.generated.values import Values
from rasor._training.mix.generated.wording import Fact, questions_about, topics

Rows = Sequence[tuple[str, str]]  # labels and values
Layout = Callable[[Rows], list[str]]

_TOPICS = "person|person|staff|insurance|vehicle|patient|shipment|account|booking|product|school|ticket"
_LINES = (
    "{}: {}|{}: {}|{}: {}|{} : {}|{}:\t{}|{}\t{}|{} - {}|- {}: {}|**{}:** {}|{} ........ {}|{}:\n{}\n|{}\n{}\n|{} {}"
)


def any_layout(values: Values) -> Layout:
    line, colon = values.pick(_LINES), values.pick(":|:|")

    def in_pairs(rows: Rows) -> list[str]:
        fields = [f"{label}: {value}" for label, value in rows]
        return [
            spread(left, right, 60).rstrip() for left, right in zip_longest(fields[::2], fields[1::2], fillvalue="")
        ]

    def above_values(rows: Rows) -> list[str]:
        threes = (list(zip(*rows[start : start + 3], strict=True)) for start in range(0, len(rows), 3))
        return [each for three in threes for each in (*aligned(three), "")]

    layouts: dict[Layout, int] = {
        lambda rows: [line.format(*row).rstrip(" ") for row in rows]: 12,
        lambda rows: aligned([(label + colon, value) for label, value in rows]): 3,
        lambda rows: [f"{number}. {label}: {value}" for number, (label, value) in enumerate(rows, 1)]: 1,
        lambda rows: markdown([("Field", "Value"), *rows]): 1,
        lambda rows: ["; ".join(f"{label}: {value}" for label, value in rows)]: 1,
        in_pairs: 3,
        above_values: 1,
    }
    return values.chance.choices(list(layouts), list(layouts.values()))[0]


def filled(fact: Fact, values: Values) -> tuple[str, str]:
    return values.pick(fact.texts), marked(fact.key, values.make(fact.kind))


def form(values: Values) -> Draft:
    topic, layout, chance = topics("fields")[values.pick(_TOPICS)], any_layout(values), values.chance
    draft = Draft(capitals=values.happens(0.1), noise=0.02 if values.happens(0.15) else 0.0)
    draft.lines += values.sometimes([values.company()], 0.2) + values.sometimes([values.pick(topic.titles), ""], 0.7)
    if values.happens(0.15):
        _add_parties(draft, values, layout)
        return draft
    facts = list(topic.facts.values())
    shown = sorted(chance.sample(facts, chance.randint(2, min(11, len(facts) - 2))), key=facts.index)
    shown = chance.sample(shown, len(shown)) if values.happens(0.5) else shown
    blank = values.pick("||__________")
    blanks = [fact.key for fact in shown if values.happens(0.17)]
    rows = [(values.pick(fact.texts), blank) if fact.key in blanks else filled(fact, values) for fact in shown]
    draft.lines += layout(rows)
    draft.lines += values.sometimes(
        ["", values.pick("Signature: ____________|Please write in block letters.|Page 1 of 1")], 0.3
    )
    draft.wordings, draft.favoured = {fact.key: questions_about(fact) for fact in facts}, blanks
    return draft


def _add_parties(draft: Draft, values: Values, layout: Layout) -> None:
    """The same labels under several headings, so that only the heading tells the values apart."""
    party = topics("fields")["party"]
    *roles, absent = values.chance.sample(party.titles.split("|"), values.chance.randint(3, 4))
    labels = {key: values.pick(fact.texts) for key, fact in party.facts.items() if key == "name" or values.happens(0.6)}
    heading = values.pick("{}|{}:|## {}|{} details")
    for role in roles:
        rows = [
            (label, values.maybe(marked(f"{role} {key}", values.make(party.facts[key].kind)), 0.85))
            for key, label in labels.items()
        ]
        draft.lines += [heading.format(role), *layout(rows), ""]
    for role in (*roles, absent):
        for key, fact in party.facts.items():
            who, label = role.lower(), values.pick(fact.texts).lower()
            asked = [f"What is the {who}'s {label}?", f"What is the {label} of the {who}?", f"{who} {label}"]
            if key in labels:
                draft.wordings[f"{role} {key}"] = asked + [f"Who is the {who}?"] * 3 if key == "name" else asked
