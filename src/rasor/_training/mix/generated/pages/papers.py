"""Bills, statements, forms, letters and agreements, each as sections of which a window's worth is kept."""

from collections.abc import Iterable, Sequence

from rasor._training.mix.generated.draft import Draft, marked, unmarked
from rasor._training.mix.generated.pages.blocks import Block, at_right, beside, bold, columns, fields, table, wrapped
from rasor._training.mix.generated.pages.paper import Paper
from rasor._training.mix.generated.pages.printing import TITLE

_PARTIES = ("seller", "buyer", "receiver", "seller_address", "buyer_address", "receiver_address")
_DETAILS = {"due": 0.5, "customer": 0.5, "delivered": 0.3, "order": 0.35, "ordered": 0.2, "period": 0.25}
_DETAILS |= {"contract": 0.1, "note": 0.1, "reference": 0.15, "contact": 0.2, "terms": 0.15, "method": 0.15}
_DETAILS |= {"currency": 0.1, "buyer_vat": 0.12}
_IMPRINT = {"phone": 0.5, "fax": 0.25, "email": 0.35, "website": 0.25, "vat": 0.7, "register": 0.4}
_BANK = {"bank": 0.4, "iban": 0.9, "bic": 0.6}
_SUMS = ("net", "tax", "rate", "gross", "payable", "paid", "discount", "shipping")
_ENDS = ("period.start", "period.end")
_MOST_ASKED = ("number", "number", "date", "date", "gross", "gross", "seller", "seller", "buyer", "due", "net", "tax")
_PERSONAL = ("name", "born", "birthplace", "address", "phone", "email", "job", "employer", "salary", "policy", "plate")
_ROLES = {"landlord": "tenant", "employer": "employee", "lender": "borrower", "contractor": "client"}
_STRAYS = "##########|{letters}#### ####|###-##-####|#|{letters}|~ {letters}' #|i,{noun}^|.. -#|{letters}/#* l"
_TERMS = "starts ends term notice court law penalty signed place rent deposit salary loan interest fee"


def bill(paper: Paper) -> Draft:
    """An invoice, or an order's confirmation."""
    kind, number, day = ("invoice", "number", "date") if paper.happens(0.85) else ("order", "order", "ordered")
    title, rows = _heading(paper, kind, number, day)
    details = [key for key in _some(paper, _DETAILS) if key not in (number, day)]
    rare = paper.rare_keys("code day person", 3)
    rows += _rows(paper, details + rare[: paper.chance.randint(0, 2)], blanks=0.06)
    rows = paper.chance.sample(rows, len(rows)) if paper.happens(0.4) else rows
    goods, net, about_goods = _goods(paper)
    charges = paper.rare_keys("money", 1)
    sums, is_part_paid = _sums(paper, net, *charges)
    rows += paper.sometimes(_rows(paper, ["payable" if is_part_paid else "gross"]), 0.12)
    seller, buyer = _parties(paper)
    seller = paper.sometimes(seller, 0.93)  # a logo has no text
    if rows and paper.happens(0.4):
        top = [[*seller, "", *beside(buyer, fields(paper, rows, narrow=True))], title]
    else:
        parties = beside(*paper.chance.sample([seller, buyer], 2)) if _are_short(seller, buyer) else []
        top = [parties or [*seller, "", *buyer], [*title, "", *fields(paper, rows)]]
        top = top[::-1] if paper.happens(0.25) else top
    again = [f"{paper.label(number)} {paper.answer(number)}      {paper.word('page')}"]
    carried = at_right([f"{paper.label('carried')}      {paper.priced(net * paper.chance.random())}"])
    turn = paper.sometimes([[*carried, "", *again, "", *carried]], 0.1)
    pay = paper.sometimes([wrapped(" ".join(paper.sentences("pay") + paper.sentences("thanks")))], 0.6)
    draft = _draft(paper, [*top, goods, *turn, sums, *pay, _footer(paper)])
    keys = ["number", "date", *_DETAILS, *_ENDS, *_PARTIES, *_SUMS, *_IMPRINT, *_BANK, *rare, *charges]
    wordings = paper.wordings(keys, kind) | about_goods
    wordings[day] += ["What is the date?", "date", "What is the date of this document?"]
    wordings[number] += ["What is the document number?"]
    if not is_part_paid:
        wordings["gross"] += wordings.pop("payable")[:4]
    if kind == "order":  # people call any bill an invoice, so these are neither right nor wrong
        del wordings["number"], wordings["date"]
    if paper.sign in unmarked("".join(draft.lines)):
        _ask_for_currency(paper, draft, wordings)
    draft.wordings, draft.favoured = dict(wordings), (*_MOST_ASKED, *_ENDS, "vat", "iban", "order")
    return draft


def account(paper: Paper) -> Draft:
    """A table whose every row has a net amount, a tax and their sum. Its last row holds the totals."""
    keys = ("net", "tax", "gross")
    nets = [round(10 ** paper.chance.uniform(1, 3.3), 1) for _ in range(paper.chance.randint(1, 3))]
    shares = dict(zip(keys, (1, rate := paper.chance.choice((0.05, 0.1, 0.2)), 1 + rate), strict=True))
    rows = [[paper.goods(), *(paper.figures(net * share) for share in shares.values())] for net in nets]
    totals = [marked(key, paper.figures(sum(nets) * share)) for key, share in shares.items()]
    rows.append([paper.label(paper.pick("gross|payable")), *totals])
    headings = [paper.word("item"), *(paper.word(f"{key}_column") for key in keys)]
    draft = _draft(paper, [table(paper, headings, rows, 1)])
    wordings = paper.wordings([*keys, "payable", "discount", "paid"])
    wordings["gross"] += wordings.pop("payable")
    draft.wordings = dict(wordings)
    return draft


def statement(paper: Paper) -> Draft:
    keys = ["holder", "iban", "period", *_some(paper, {"bic": 0.4, "customer": 0.4, "contact": 0.2})]
    entries = [
        (paper.day(), paper.company(), paper.pick("-|") + paper.money()) for _ in range(paper.chance.randint(1, 3))
    ]
    headings = (paper.word("own_date"), paper.word("entry"), paper.word("amount"))
    opening, closing = (fields(paper, _rows(paper, [key])) for key in ("opening", "closing"))
    head = [paper.answer("bank"), "", marked(TITLE, paper.word("statement")), "", *fields(paper, _rows(paper, keys))]
    draft = _draft(paper, [head, [*opening, "", *table(paper, headings, entries, 2), "", *closing]])
    draft.wordings = dict(paper.wordings([*keys, *_ENDS, "bank", "opening", "closing", "due", "interest"]))
    return draft


def form(paper: Paper) -> Draft:
    keys = (*_PERSONAL, *paper.rare_keys("code day", 2), "iban", "customer", *_ENDS, "place", "signed")
    shown = sorted(paper.chance.sample(keys, paper.chance.randint(4, 8)), key=keys.index)
    draft = _draft(paper, [[marked(TITLE, paper.word("form")), "", *fields(paper, _rows(paper, shown, blanks=0.18))]])
    draft.wordings, draft.favoured = dict(paper.wordings(keys)), shown
    return draft


def letter(paper: Paper) -> Draft:
    """A reminder, whose own date is a rival to the invoice's."""
    seller, buyer = _parties(paper)
    body = wrapped(" ".join(paper.sentences("reminder") + paper.sentences("pay", 2)), 80)
    text = [*at_right(paper.sentences("dated")), "", *paper.sentences("greeting"), "", *body]
    draft = _draft(paper, [[*seller, "", *buyer], text])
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
    clauses = paper.sentences(first, 2) + paper.sentences("clauses", 4)
    numbered = [line for at, clause in enumerate(clauses, 1) for line in (*wrapped(f"{at}. {clause}"), "")]
    body = numbered if paper.happens(0.4) else wrapped(" ".join(clauses))
    draft = _draft(paper, [[marked(TITLE, paper.word("agreement")), "", *opening], body])
    others = ("landlord", "tenant", "employer", "employee", "lender", "borrower")
    draft.wordings = dict(paper.wordings([*roles.values(), *others, *_TERMS.split()]))
    draft.favoured = list(roles.values())
    return draft


def _draft(paper: Paper, sections: Sequence[Block]) -> Draft:
    """Neighbouring sections, as a window would hold them. What the others say has no answer here."""
    room = paper.chance.randint(230, 620)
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


def _some(paper: Paper, chances: dict[str, float]) -> list[str]:
    return [key for key, chance in chances.items() if paper.happens(chance)]


def _rows(paper: Paper, keys: Iterable[str], blanks: float = 0.0) -> list[tuple[str, str]]:
    rows = []
    paper.known["currency"] = paper.sign
    for key in keys:
        if key == "period" and paper.happens(0.2):
            rows += _rows(paper, _ENDS)
        elif paper.happens(blanks):
            rows.append((paper.label(key), ""))
        else:
            rows.append((paper.label(key), paper.period() if key == "period" else paper.answer(key)))
    return rows


def _heading(paper: Paper, kind: str, number: str, day: str) -> tuple[Block, list[tuple[str, str]]]:
    """The title, and a row for whichever of the number and the date it does not hold."""
    title, style = marked(TITLE, paper.word(kind)), paper.chance.random()
    rows = [
        (paper.word(plain) if paper.happens(0.3) else paper.label(key), paper.answer(key))
        for key, plain in ((number, "own_number"), (day, "own_date"))
    ]
    if style > 0.9:
        return [title, "", *at_right([paper.answer(day)])], rows[:1]
    if style > 0.4:
        return [title], rows
    title += f" {paper.maybe(paper.word('own_number') + ' ', 0.65)}{paper.answer(number)}"
    if style < 0.13:
        return [f"{title} {paper.word('of_date')} {paper.answer(day)}"], []
    if style < 0.22:
        dated = paper.sentences("dated", today=paper.answer(day)) if paper.happens(0.5) else [paper.answer(day)]
        return [*at_right(dated), "", title], []
    return [title], rows[1:]


def _parties(paper: Paper) -> tuple[Block, Block]:
    def block(key: str, labelled: float) -> Block:
        lines = [paper.answer(key), *paper.sometimes([paper.person()], 0.15 * (key != "seller"))]
        lines += [marked(f"{key}_address", line) for line in paper.address_lines()]
        return paper.sometimes([bold(paper.label(key) + paper.pick(":|"))], labelled) + lines

    are_labelled = paper.happens(0.3)
    seller, buyer = block("seller", are_labelled), block("buyer", max(0.4, are_labelled))
    if not are_labelled and paper.happens(0.35):  # the sender's line above an envelope's window
        name, *address = seller
        line = paper.pick(" · | - |, | • ").join([name, *map(unmarked, address)])
        whole = line[len(name) :].lstrip(" ·-,•")
        seller = [line.replace(whole, marked("seller_address", whole))]
    elif paper.happens(0.5):
        seller += fields(paper, _rows(paper, _some(paper, {"phone": 0.5, "email": 0.3, "vat": 0.6})), narrow=True)
    return seller, beside(buyer, block("receiver", 1)) if paper.happens(0.2) else buyer


def _are_short(*blocks: Block) -> bool:
    return all(len(block) > 1 and max(map(len, map(unmarked, block))) < 44 for block in blocks)


def _goods(paper: Paper) -> tuple[Block, float, dict[str, list[str]]]:
    """The table, its sum, and questions about its first row."""
    rows, total = [], 0.0
    write = paper.priced if paper.happens(0.4) else paper.figures
    names = list(
        {name.split()[0]: name for name in (paper.goods() for _ in range(paper.chance.randint(1, 3)))}.values()
    )
    asked = paper.chance.choice(names)
    for name in names:
        count, price = paper.chance.choice((1, 1, 1, 2, 3, 5, 12, 40)), round(10 ** paper.chance.uniform(0.3, 3), 2)
        cells = {"quantity": str(count), "price": write(price), "amount": write(count * price)}
        rows.append([name, *(marked(key, cell) if name == asked else cell for key, cell in cells.items())])
        total += count * price
    headings = [paper.word("item"), paper.label("quantity"), paper.label("price"), paper.word("amount")]
    if paper.happens(0.3):
        headings, rows = ["Pos.", *headings], [[str(at), *row] for at, row in enumerate(rows, 1)]
    questions = {
        "quantity": [f"What is the quantity of {asked}?", f"How many {asked}?"],
        "price": [f"What is the unit price of {asked}?", f"unit price {asked}"],
        "amount": [f"What is the amount for {asked}?", f"How much is charged for {asked}?"],
    }
    return table(paper, headings, rows, len(headings) - 3), total, questions


def _sums(paper: Paper, goods: float, charge: str) -> tuple[Block, bool]:
    """The totals, and whether what is left to pay differs from the whole."""
    extras = _some(paper, {"discount": 0.12, "shipping": 0.15, charge: 0.15})
    amounts = {key: goods * paper.chance.uniform(0.02, 0.1) for key in extras}
    net = goods + sum(amounts.values()) - 2 * amounts.get("discount", 0)
    tax = net * float(paper.value("rate").strip(" %").replace(",", ".")) / 100
    is_part_paid = paper.happens(0.15)
    order = paper.pick("net tax gross|" * 7 + "gross net tax|gross tax|tax gross|gross").split()
    amounts |= {key: {"net": net, "tax": tax, "gross": net + tax}[key] for key in order}
    paid = paper.chance.choice((0, net / 2, net / 3, net + tax))
    amounts |= {"paid": paid, "payable": net + tax - paid} if is_part_paid else {}
    paper.known |= {key: paper.priced(amount) for key, amount in ({"gross": net + tax} | amounts).items()}
    labels = {key: paper.label(key) for key in amounts}
    if not is_part_paid and paper.happens(0.25):
        labels["gross"] = paper.label("payable")
    parts = []
    if "tax" in labels and paper.happens(0.2):
        labels["tax"], parts = paper.word("all_taxes"), _by_rate(paper, net, tax)
    elif "tax" in labels and paper.happens(0.7):
        wording = paper.pick("{0} {1}|{0} {1}|{0} ({1})|{1} {0}|{0} {1} ({2})|{0} {1} × {2}")
        labels["tax"] = wording.format(labels["tax"], paper.answer("rate"), paper.priced(net))
    rows = [(labels[key], paper.answer(key)) for key in amounts]
    before_tax = list(amounts).index("tax") if parts else 0
    rows[before_tax:before_tax] = parts
    if order == ["net", "tax", "gross"] and len(rows) == 3 and paper.happens(0.15):
        keys = ("rate", *order)
        return table(paper, [paper.label(key) for key in keys], [[paper.answer(key) for key in keys]], 0), False
    if paper.happens(0.35):
        return fields(paper, rows), is_part_paid
    colon = paper.pick(":||")
    return at_right(columns([(label + colon, value) for label, value in rows], 6, 1)), is_part_paid


def _by_rate(paper: Paper, net: float, tax: float) -> list[tuple[str, str]]:
    """Two parts of the tax, which are rivals to its sum. Neither rate is the bill's one rate."""
    share, name, shows_base = paper.chance.uniform(0.1, 0.9), paper.word("tax_column"), paper.happens(0.5)
    rows = []
    for part in (share, 1 - share):
        label = f"{name} {marked('rate.part', paper.percentage())}" + f" ({paper.priced(net * part)})" * shows_base
        rows.append((label, paper.priced(tax * part)))
    return rows


def _footer(paper: Paper) -> Block:
    imprint, bank = (_rows(paper, _some(paper, chances)) for chances in (_IMPRINT, _BANK))
    imprint += paper.sometimes(_rows(paper, ["person 0"]), 0.3)  # the managing director
    name = paper.sometimes([paper.answer("seller")], 0.6)
    if paper.happens(0.5):
        return beside(name + fields(paper, imprint, narrow=True), fields(paper, bank, narrow=True))
    return wrapped(paper.pick(" - | · |, | – ").join([*name, *(f"{label} {value}" for label, value in imprint + bank)]))


def _ask_for_currency(paper: Paper, draft: Draft, wordings: dict[str, list[str]]) -> None:
    """The sign is a part of each amount, so a draft marks either the one or the others."""
    if paper.happens(0.06):
        draft.lines = [unmarked(line).replace(paper.sign, marked("currency", paper.sign)) for line in draft.lines]
        for key in set(wordings) - {"currency"}:
            del wordings[key]
    else:
        del wordings["currency"]
