"""Labelled questions on any number of generated documents of one kind."""

from collections.abc import Callable
from itertools import count
from random import Random

from rasor._data.examples import Example
from rasor._progress import Progress
from rasor._training.mix.generated.bills import invoice, receipt
from rasor._training.mix.generated.draft import Draft
from rasor._training.mix.generated.forms import form
from rasor._training.mix.generated.pages import invoices, papers
from rasor._training.mix.generated.pages.paper import Paper
from rasor._training.mix.generated.pages.printing import printed
from rasor._training.mix.generated.pages.untidy import untidy_form
from rasor._training.mix.generated.prose import agreement, email, letter, notice
from rasor._training.mix.generated.settings_files import settings_file
from rasor._training.mix.generated.statements import statement
from rasor._training.mix.generated.values import Values

_QUESTIONS_A_DOCUMENT, _WOBBLE = 2, 3.5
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
PAPERS = {
    invoices.bill: 60,
    invoices.account: 3,
    invoices.till_receipt: 8,
    papers.statement: 3,
    papers.form: 6,
    papers.letter: 3,
    papers.agreement: 17,
}


def generate(kind: str, questions: int, seed: str, english: bool = False) -> list[Example]:
    """The same for the same seed, with one version of Faker."""
    examples: list[Example] = []
    with Progress(f"writing {kind}", questions) as bar:
        for document in count():
            chance = Random(f"{kind} {seed} {document}")
            page = None
            if kind in ("pages", "untidy"):
                write = chance.choices(list(PAPERS), list(PAPERS.values()))[0]
                draft = write(Paper(chance, english)) if kind == "pages" else untidy_form(chance)
                page, marks = printed(*draft.written(chance), chance, _WOBBLE * bool(draft.noise))
                text = page.text
            else:
                draft = GENERATORS[kind](Values(chance))
                text, marks = draft.written(chance)
            for question, answers in draft.asked(_QUESTIONS_A_DOCUMENT, marks, chance):
                if len(examples) < questions:
                    name = f"{kind}-{seed}-{len(examples)}"
                    examples.append(Example(name, question, text, answers, document, printed=page))
                    bar.advance()
            if len(examples) == questions:
                break
    return examples
