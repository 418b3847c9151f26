"""Statements, forms, letters and agreements."""

from rasor._training.mix.generated.draft import Draft, marked
from rasor._training.mix.generated.pages.blocks import at_right, fields, table, wrapped
from rasor._training.mix.generated.pages.paper import Paper
from rasor._training.mix.generated.pages.printing import TITLE
from rasor._training.mix.generated.pages.sections import ENDS, labelled, parties_of, some, windowed

_PERSONAL = ("name", "born", "birthplace", "address", "phone", "email", "job", "employer", "salary", "policy", "plate")
_ROLES = {"landlord": "tenant", "employer": "employee", "lender": "borrower", "contractor": "client"}
_TERMS = "starts ends term notice court law penalty signed place rent deposit salary loan interest fee"
_TERMS += " trial leave cap renewal secrecy"


def statement(paper: Paper) -> Draft:
    keys = ["holder", "iban", "period", *some(paper, {"bic": 0.4, "customer": 0.4, "contact": 0.2})]
    entries = [
        (paper.day(), paper.company(), paper.pick("-|") + paper.money()) for _ in range(paper.chance.randint(1, 3))
    ]
    headings = (paper.word("own_date"), paper.word("entry"), paper.word("amount"))
    opening, closing = (fields(paper, labelled(paper, [key])) for key in ("opening", "closing"))
    head = [paper.answer("bank"), "", marked(TITLE, paper.word("statement")), "", *fields(paper, labelled(paper, keys))]
    draft = windowed(paper, [head, [*opening, "", *table(paper, headings, entries, 2), "", *closing]])
    draft.wordings = dict(paper.wordings([*keys, *ENDS, "bank", "opening", "closing", "due", "interest"]))
    return draft


def form(paper: Paper) -> Draft:
    keys = (*_PERSONAL, *paper.rare_keys("code day", 2), "iban", "customer", *ENDS, "place", "signed")
    shown = sorted(paper.chance.sample(keys, paper.chance.randint(4, 8)), key=keys.index)
    filled = fields(paper, labelled(paper, shown, blanks=0.18))
    draft = windowed(paper, [[marked(TITLE, paper.word("form")), "", *filled]])
    draft.wordings, draft.favoured = dict(paper.wordings(keys)), shown
    return draft


def letter(paper: Paper) -> Draft:
    """A reminder, whose own date is a rival to the invoice's."""
    seller, buyer = parties_of(paper)
    body = wrapped(" ".join(paper.sentences("reminder") + paper.sentences("pay", 2)), 80)
    text = [*at_right(paper.sentences("dated")), "", *paper.sentences("greeting"), "", *body]
    draft = windowed(paper, [[*seller, "", *buyer], text])
    keys = ("seller", "buyer", "number", "date", "gross", "due", "iban", "reference", "order", "delivered", "tax")
    draft.wordings = paper.wordings(keys) | {"today": ["What is the date of the letter?", "When was it written?"]}
    return draft


def agreement(paper: Paper) -> Draft:
    first = paper.chance.choice(list(_ROLES))
    roles = dict(zip(("first", "second"), (first, _ROLES[first]), strict=True))
    slots = {slot: paper.answer(key) for slot, key in roles.items()}
    slots |= {f"{slot} role": paper.role(key) for slot, key in roles.items()}
    if paper.happens(0.7):
        opening = wrapped(paper.sentences("parties", 1, **slots)[0])
    else:
        opening = fields(paper, [(slots[f"{slot} role"], slots[slot]) for slot in roles])
    clauses = paper.sentences(first, 3) + paper.sentences("clauses", 4) + paper.sentences("filler", 2)
    paper.chance.shuffle(clauses)
    mark = paper.pick("{}.|({})|§ {}|Art. {}|7.{}")
    numbered = [wrapped(f"{mark.format(at)} {clause}") for at, clause in enumerate(clauses, 1)]
    body = numbered if paper.happens(0.4) else [wrapped(" ".join(part)) for part in (clauses[:3], clauses[3:])]
    draft = windowed(paper, [[marked(TITLE, paper.word("agreement")), "", *opening], *filter(any, body)])
    others = ("landlord", "tenant", "employer", "employee", "lender", "borrower")
    draft.wordings = dict(paper.wordings([*roles.values(), *others, *_TERMS.split()]))
    draft.favoured = list(roles.values())
    return draft
