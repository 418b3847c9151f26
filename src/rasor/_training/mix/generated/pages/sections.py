"""What all papers are made of, and the window's worth of their sections that is kept."""

from collections.abc import Iterable, Sequence

from rasor._training.mix.generated.draft import Draft, marked, unmarked
from rasor._training.mix.generated.pages.blocks import Block, beside, bold, fields
from rasor._training.mix.generated.pages.paper import Paper

ENDS = ("period.start", "period.end")
_STRAYS = "##########|{letters}#### ####|###-##-####|#|{letters}|~ {letters}' #|i,{noun}^|.. -#|{letters}/#* l"


def windowed(paper: Paper, sections: Sequence[Block]) -> Draft:
    """Neighbouring sections, as a window would hold them. What the others say has no answer here."""
    room = paper.chance.triangular(60, 680, 220)  # a short window teaches a label as well, at less cost
    sizes = [len(" ".join(unmarked(" ".join(section)).replace("─", "").split())) for section in sections]
    start = 0 if paper.happens(0.3) else paper.chance.randrange(len(sections))
    end = start + 1
    while end < len(sections) and sum(sizes[start:end]) + sizes[end] / 2 < room:
        end += 1
    while start and sum(sizes[start:end]) + sizes[start - 1] / 2 < room:
        start -= 1
    lines = [line for section in sections[start:end] for line in (*section, "", "")]
    if paper.happens(0.72):
        return Draft(lines, capitals=paper.happens(0.06))
    for _ in range(paper.chance.randint(0, 4)):  # what OCR makes of stamps, logos and handwriting
        stray = " " * paper.chance.randint(0, 80) + paper.make(_STRAYS)
        lines.insert(paper.chance.choice([0, *(at for at, line in enumerate(lines) if not line)]), stray)
    return Draft(lines, capitals=paper.happens(0.35), noise=paper.chance.choice((0.01, 0.03, 0.07)))


def some(paper: Paper, chances: dict[str, float]) -> list[str]:
    return [key for key, chance in chances.items() if paper.happens(chance)]


def labelled(paper: Paper, keys: Iterable[str], blanks: float = 0.0) -> list[tuple[str, str]]:
    rows = []
    paper.known["currency"] = paper.sign
    for key in keys:
        if key == "period" and paper.happens(0.2):
            rows += labelled(paper, ENDS)
        elif paper.happens(blanks):
            rows.append((paper.label(key), ""))
        else:
            rows.append((paper.label(key), paper.period() if key == "period" else paper.answer(key)))
    return rows


def parties_of(paper: Paper) -> tuple[Block, Block]:
    def block(key: str, has_label: float) -> Block:
        lines = [paper.answer(key), *paper.sometimes([paper.person()], 0.15 * (key != "seller"))]
        lines += [marked(f"{key}_address", line) for line in paper.address_lines()]
        return paper.sometimes([bold(paper.label(key) + paper.pick(":|"))], has_label) + lines

    are_labelled = paper.happens(0.3)
    seller, buyer = block("seller", are_labelled), block("buyer", max(0.4, are_labelled))
    if not are_labelled and paper.happens(0.35):  # the sender's line above an envelope's window
        name, *address = seller
        line = paper.pick(" · | - |, | • ").join([name, *map(unmarked, address)])
        whole = line[len(name) :].lstrip(" ·-,•")
        seller = [line.replace(whole, marked("seller_address", whole))]
    elif paper.happens(0.5):
        seller += fields(paper, labelled(paper, some(paper, {"phone": 0.5, "email": 0.3, "vat": 0.6})), narrow=True)
    return seller, beside(buyer, block("receiver", 1)) if paper.happens(0.2) else buyer
