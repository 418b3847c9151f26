"""The stock of labels, sentences and questions in this folder's TOML files."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Fact(NamedTuple):
    """Each of the last three is a list of choices with "|" between them."""

    key: str
    kind: str  # of its value, as `Values.make` takes it
    texts: str  # its labels, or sentences with "@" for the value
    questions: str


class Topic(NamedTuple):
    titles: str
    facts: dict[str, Fact]


@cache
def topics(name: str) -> dict[str, Topic]:
    stock = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    return {
        topic: Topic(table.pop("titles"), {key: Fact(key, *entry) for key, entry in table.items()})
        for topic, table in stock.items()
    }


def questions_about(fact: Fact) -> list[str]:
    """For a field: by each of its labels, and about as often in other words."""
    labels = [label.lower().rstrip(".") for label in fact.texts.split("|")]
    by_label = [form.format(label) for label in labels for form in ("What is the {}?", "What is the {}?", "{}")]
    reworded = fact.questions.split("|") if fact.questions else []
    return by_label + reworded * (len(by_label) // max(len(reworded), 1))
