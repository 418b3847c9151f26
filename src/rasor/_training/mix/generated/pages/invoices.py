"""Invoices, orders and till receipts."""

from rasor._training.mix.generated.draft import Draft, marked, unmarked
from rasor._training.mix.generated.pages.blocks import Block, at_right, beside, columns, fields, table, wrapped
from rasor._training.mix.generated.pages.paper import Paper
from rasor._training.mix.generated.pages.printing import TITLE
from rasor._training.mix.generated.pages.sections import ENDS, labelled, parties_of, some, windowed

_PARTIES = ("seller", "buyer", "receiver", "seller_address", "buyer_address", "receiver_address")
_DETAILS = {"due": 0.5, "customer": 0.5, "delivered": 0.3, "order": 0.35, "ordered": 0.2, "period": 0.25}
_DETAILS |= {"contract": 0.1, "note": 0.1, "reference": 0.15, "contact": 0.2, "terms": 0.15, "method": 0.15}
_DETAILS |= {"currency": 0.1, "buyer_vat": 0.12}
_IMPRINT = {"phone": 0.5, "fax": 0.25, "email": 0.35, "website": 0.25, "vat": 0.7, "register": 0.4}
_BANK = {"bank": 0.4, "iban": 0.9, "bic": 0.6}
_SUMS = ("net", "tax", "rate", "gross", "payable", "paid", "discount", "shipping")
_SERIAL = "code 5"  # its key among the rare facts
_MOST_ASKED = ("number", "number", "date", "date", "gross", "gross", "seller", "seller", "buyer", "due", "net", "tax")


def bill(paper: Paper) -> Draft:
    """An invoice, or an order's confirmation."""
    kind, number, day = ("invoice", "number", "date") if paper.happens(0.85) else ("order", "order", "ordered")
    title, rows = _heading(paper, kind, number, day)
    details = [key for key in some(paper, _DETAILS) if key not in (number, day)]
    rare = [key for key in paper.rare_keys("code day person", 3) if key != _SERIAL]
    rows += labelled(paper, details + rare[: paper.chance.randint(0, 2)], blanks=0.06)
    rows = paper.chance.sample(rows, len(rows)) if paper.happens(0.4) else rows
    goods, net, about_goods = _goods(paper)
    charges = paper.rare_keys("money", 1)
    sums, is_part_paid = _sums(paper, net, *charges)
    rows += paper.sometimes(labelled(paper, ["payable" if is_part_paid else "gross"]), 0.12)
    seller, buyer = parties_of(paper)
    seller = paper.sometimes(seller, 0.85)  # a logo has no text
    if rows and paper.happens(0.4):
        top = [[*seller, "", *beside(buyer, fields(paper, rows, narrow=True))], title]
    else:
        parties = beside(*paper.chance.sample([seller, buyer], 2)) if _are_short(seller, buyer) else []
        top = [parties or [*seller, "", *buyer], [*title, "", *fields(paper, rows)]]
        top = top[::-1] if paper.happens(0.25) else top
    again = [f"{paper.label(number)} {paper.answer(number)}      {paper.word('page')}"]
    carried = at_right([f"{paper.label('carried')}      {paper.priced(net * paper.chance.random())}"])
    turn = paper.sometimes([[*carried, "", *again, "", *carried]], 0.1)
    notes = paper.sentences("pay") + paper.sentences("small_print", 2) + paper.sentences("thanks")
    pay = paper.sometimes([wrapped(" ".join(paper.chance.sample(notes, paper.chance.randint(1, len(notes)))))], 0.7)
    draft = windowed(paper, [*top, goods, *turn, sums, *pay, _footer(paper)])
    keys = ["number", "date", *_DETAILS, *ENDS, *_PARTIES, *_SUMS, *_IMPRINT, *_BANK, *rare, *charges]
    wordings = paper.wordings(keys, kind) | about_goods
    wordings[day] += ["What is the date?", "date", "What is the date of this document?"]
    wordings[number] += ["What is the document number?"]
    if not is_part_paid:
        wordings["gross"] += wordings.pop("payable")[:4]
    if kind == "order":  # people call any bill an invoice, so these are neither right nor wrong
        del wordings["number"], wordings["date"]
    if paper.sign in unmarked("".join(draft.lines)):
        _ask_for_currency(paper, draft, wordings)
    draft.wordings, draft.favoured = dict(wordings), (*_MOST_ASKED, *ENDS, "vat", "iban", "order")
    return draft


def account(paper: Paper) -> Draft:
    """A table whose every row has a net amount, a tax and their sum. Its last row holds the totals."""
    keys = ("net", "tax", "gross")
    nets = [round(10 ** paper.chance.uniform(1, 3.3), 1) for _ in range(paper.chance.randint(1, 3))]
    shares = dict(zip(keys, (1, rate := paper.chance.choice((0.05, 0.1, 0.2)), 1 + rate), strict=True))
    rows = [[paper.goods(), *(paper.figures(net * share) for share in shares.values())] for net in nets]
    totals = [marked(key, paper.figures(sum(nets) * share)) for key, share in shares.items()]
    rows.append([paper.label(paper.pick("gross|payable")), *totals])
    sign = paper.maybe(f" {paper.sign}", 0.3)
    headings = [paper.maybe(paper.word("item"), 0.7), *(paper.word(f"{key}_column") + sign for key in keys)]
    draft = windowed(paper, [table(paper, headings, rows, 1)])
    wordings = paper.wordings([*keys, "payable", "discount", "paid"])
    wordings["gross"] += wordings.pop("payable")
    draft.wordings = dict(wordings)
    return draft


def till_receipt(paper: Paper) -> Draft:
    """The cash that was handed over is a rival to the total."""
    prices = [round(10 ** paper.chance.uniform(0, 1.7), 2) for _ in range(paper.chance.randint(1, 4))]
    gross, rate = sum(prices), _share(paper.value("rate"))
    cash, net = gross - gross % 10 + 10, gross / (1 + rate)
    amounts = {"gross": gross, "tendered": cash, "change": cash - gross, "net": net, "tax": gross - net}
    paper.known |= {key: paper.priced(amount) for key, amount in amounts.items()}
    address = [marked("seller_address", line) for line in paper.address_lines()]
    imprint = fields(paper, labelled(paper, some(paper, {"phone": 0.5, "vat": 0.6})), narrow=True)
    wares = [(paper.pick("||1 x |2 x ") + paper.word("wares"), paper.figures(price)) for price in prices]
    total = (paper.label(paper.pick("gross|gross|payable")), paper.answer("gross"))
    paid = columns([*wares, total, *paper.sometimes(labelled(paper, ["tendered", "change"]), 0.6)], 6, 1)
    headings = ["%", *(paper.word(f"{key}_column") for key in ("net", "tax", "gross"))]
    taxes = table(paper, headings, [[paper.answer(key) for key in ("rate", "net", "tax", "gross")]], 0)
    stamp = labelled(paper, ["bought", *some(paper, {"time": 0.8, "receipt": 0.6})])
    when = fields(paper, stamp, narrow=True) if paper.happens(0.5) else ["   ".join(value for _, value in stamp)]
    middle = [paid, taxes if paper.happens(0.5) else columns(labelled(paper, ["net", "tax"]), 6, 1)]
    middle.insert(paper.chance.choice((0, 2)), when)
    head = [paper.answer("shop"), *address, *imprint, *paper.sometimes(["", paper.word("receipt")], 0.4)]
    draft = windowed(paper, [head, *middle, [paper.word("farewell")]])
    keys = ["shop", "seller_address", "bought", "time", "receipt", "rate", "phone", "vat", "due", *amounts]
    draft.wordings, draft.favoured = dict(paper.wordings(keys, "receipt")), ("shop", "bought", "gross", "gross", "tax")
    return draft


def _share(percentage: str) -> float:
    return float(percentage.strip(" %").replace(",", ".")) / 100


def _heading(paper: Paper, kind: str, number: str, day: str) -> tuple[Block, list[tuple[str, str]]]:
    """The title, and a row for whichever of the number and the date it does not hold."""
    title, style = marked(TITLE, paper.word(kind)), paper.chance.random()
    rows = [
        (paper.word(plain) if paper.happens(0.3) else paper.label(key), paper.answer(key))
        for key, plain in ((number, "own_number"), (day, "own_date"))
    ]
    if style > 0.86:
        return beside([title], [*paper.sometimes(["", ""], 0.5), paper.answer(day)]), rows[:1]
    if style > 0.4:
        return [title], rows
    title += f" {paper.maybe(paper.word('own_number') + ' ', 0.65)}{paper.answer(number)}"
    if style < 0.13:
        return [f"{title} {paper.word('of_date')} {paper.answer(day)}"], []
    if style < 0.22:
        dated = paper.sentences("dated", today=paper.answer(day)) if paper.happens(0.5) else [paper.answer(day)]
        return [*at_right(dated), "", title], []
    return [title], rows[1:]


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
    if paper.happens(0.2):
        headings, rows = [paper.word("article"), *headings], [[paper.code(), *row] for row in rows]
    if paper.happens(0.3):
        headings, rows = ["Pos.", *headings], [[str(at), *row] for at, row in enumerate(rows, 1)]
    figures = len(headings) - 3
    if paper.happens(0.25):  # a line under each item, whose dates and codes are rivals to the bill's own
        below = [""] * (figures - 1)
        about = f"{paper.day()} - {paper.day()}|{paper.day()}|{paper.label(_SERIAL)} {paper.code()}"
        rows = [line for row in rows for line in (row, [*below, paper.pick(about)])]
    questions = {
        "quantity": [f"What is the quantity of {asked}?", f"How many {asked}?"],
        "price": [f"What is the unit price of {asked}?", f"unit price {asked}"],
        "amount": [f"What is the amount for {asked}?", f"How much is charged for {asked}?"],
    }
    return table(paper, headings, rows, figures), total, questions


def _sums(paper: Paper, goods: float, charge: str) -> tuple[Block, bool]:
    """The totals, and whether what is left to pay differs from the whole."""
    extras = some(paper, {"discount": 0.12, "shipping": 0.15, charge: 0.15})
    amounts = {key: goods * paper.chance.uniform(0.02, 0.1) for key in extras}
    net = goods + sum(amounts.values()) - 2 * amounts.get("discount", 0)
    tax = net * _share(paper.value("rate"))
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
    for key in paper.sometimes([key for key in order if key != "tax"], 0.2):
        labels[key] += paper.pick(f" {paper.sign}| ({paper.sign})| ({paper.word(f'{key}_column')})")
    rows = [(labels[key], paper.answer(key)) for key in amounts]
    before_tax = list(amounts).index("tax") if parts else 0
    rows[before_tax:before_tax] = parts
    if order == ["net", "tax", "gross"] and len(rows) == 3 and paper.happens(0.15):
        keys = ("rate", *order)
        return table(paper, [paper.label(key) for key in keys], [[paper.answer(key) for key in keys]], 0), False
    breakdown = []
    if "tax" in labels and not parts and paper.happens(0.15):
        headings = [paper.label("rate"), paper.word("base"), paper.label("tax")]
        cells = [paper.answer("rate"), marked("net", paper.priced(net)), paper.answer("tax")]
        breakdown = [*table(paper, headings, [cells], 1), ""]
    if paper.happens(0.35):
        return [*breakdown, *fields(paper, rows)], is_part_paid
    colon = paper.pick(":||")
    return [*breakdown, *at_right(columns([(label + colon, value) for label, value in rows], 6, 1))], is_part_paid


def _by_rate(paper: Paper, net: float, tax: float) -> list[tuple[str, str]]:
    """Two parts of the tax, which are rivals to its sum. Neither rate is the bill's one rate."""
    share, name, shows_base = paper.chance.uniform(0.1, 0.9), paper.word("tax_column"), paper.happens(0.5)
    rows = []
    for part in (share, 1 - share):
        label = f"{name} {marked('rate.part', paper.percentage())}" + f" ({paper.priced(net * part)})" * shows_base
        rows.append((label, paper.priced(tax * part)))
    return rows


def _footer(paper: Paper) -> Block:
    imprint, bank = (labelled(paper, some(paper, chances)) for chances in (_IMPRINT, _BANK))
    imprint += paper.sometimes(labelled(paper, ["person 0"]), 0.3)  # the managing director
    name = paper.sometimes([paper.answer("seller")], 0.7)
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
