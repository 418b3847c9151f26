"""Labelled questions on any number of generated documents of one kind."""

from collections.abc import Callable
from itertools import count
from random import Random

from rasor._data.examples import Example
from rasor._progress import Progress
from rasor._training.mix.generated.bills import invoice, receipt
from rasor._training.mix.generated.draft import Draft
from rasor._training.mix.generated.forms import form
from rasor._training.mix.generated.prose import agreement, email, letter, notice
from rasor._training.mix.generated.settings_files import settings_file
from rasor._training.mix.generated.statements import statement
from rasor._training.mix.generated.values import Values

_QUESTIONS_A_DOCUMENT = 2
GENERATORS: dict[str, Callable[[Values], Draft]] = {
    "forms": form,
    "invoices": invoice,
    "receipts": receipt,
    "statements": statement,
    "letters": letter,
    "emails": email,
    "notices": notice,
    "agreements": agreement,
    "settings": settings_file,
}


def generate(kind: str, questions: int, seed: str) -> list[Example]:
    """The same for the same seed, with one version of Faker."""
    examples: list[Example] = []
    with Progress(f"writing {kind}", questions) as bar:
        for document in count():
            chance = Random(f"{kind} {seed} {document}")
            for question, text, answers in GENERATORS[kind](Values(chance)).questions(_QUESTIONS_A_DOCUMENT, chance):
                if len(examples) < questions:
                    examples.append(Example(f"{kind}-{seed}-{len(examples)}", question, text, answers, document))
                    bar.advance()
            if len(examples) == questions:
                break
    return examples
