"""Receipts and invoices, in which every amount and every date has rivals."""

import math
from collections.abc import Callable

from rasor._training.mix.generated.draft import Draft, aligned, markdown, marked, spread, unmarked
from rasor._training.mix.generated.forms import any_layout, filled
from rasor._training.mix.generated.values import Values
from rasor._training.mix.generated.wording import Fact, questions_about, topics

Facts = dict[str, Fact]

_FAREWELLS = (
    "Thank you! Please come again|Goods sold are not returnable|Keep this receipt for your records|"
    "Exchanges within {count} days with receipt|Visit us at {website}|Offer valid until {date}|"
    "Customer care {phone}|Software by {company}|Points earned: {count}"
)


def receipt(values: Values) -> Draft:
    topic = topics("fields")["receipt"]
    facts, width, has_gaps = topic.facts, values.chance.randint(30, 46), values.happens(0.6)
    colon = values.pick(":|:| :|")

    def line(left: str, right: str) -> str:
        return spread(left, right, width) if has_gaps else f"{left}{values.pick(' |  ')}{right}"

    rule = values.sometimes([values.pick("-|=|*") * 8], 0.2)
    rows, net = _items(values, lambda amount: f"{amount:.2f}")
    lines = [*_shop(values, facts), *values.sometimes([values.pick(topic.titles)], 0.8), *rule]
    details = _sale_details(values, facts, line)
    details_go_last = values.happens(0.2)
    lines += [] if details_go_last else details
    lines += values.sometimes(
        [values.pick("Item  Qty  Price  Amount|Description  Qty  U.Price  Total|Qty  Item  Total")], 0.6
    )
    on_two_lines, code = values.happens(0.4), values.pick("|| S| T| SR| A")
    for name, count, price, amount in rows:
        if on_two_lines:
            lines += [name, line(f"{values.make('########|  ')} {count} x {price}", amount + code)]
        else:
            lines.append(line(f"{count} {name}", amount + code))
    lines += (
        values.sometimes([line(values.pick("Total Qty|Item count|Total items") + colon, str(len(rows)))], 0.4) + rule
    )
    lines += [line(label + colon, amount) for label, amount in _receipt_sums(values, facts, net)]
    if values.happens(0.35):
        lines += [values.pick("Tax summary  Amount  Tax|GST Summary  Net  GST|Rate  Net  VAT")]
        lines += [f"{label}  {net:.2f}  {net * 0.06:.2f}" for label in ("S 6%", "Total")[: values.chance.randint(1, 2)]]
    lines += details if details_go_last else []
    lines += [values.make(_FAREWELLS) for _ in range(values.chance.randint(0, 2))]
    wordings = {key: questions_about(fact) for key, fact in facts.items()}
    favoured = ("seller", "address", "date", "total") * 2
    return Draft(lines, dict(wordings), favoured, values.happens(0.6), 0.015 if values.happens(0.4) else 0.0)


def _shop(values: Values, facts: Facts) -> list[str]:
    lines = values.sometimes([values.make("{person}|Welcome|*** Copy ***|#####|{noun}")], 0.25)
    registration = values.make("(######-{letters})|Co. No. #######-X|(Reg. {code})|######-K")
    if values.happens(0.95):
        lines.append(marked("seller", values.company()) + values.maybe(f" {registration}", 0.15))
    lines += values.sometimes([registration], 0.4)
    contacts = [
        f"{label}{values.pick(': |:| : | ')}{value}"
        for key, share in (("phone", 0.7), ("fax", 0.25), ("email", 0.15), ("tax_id", 0.6))
        for label, value in values.sometimes([filled(facts[key], values)], share)
    ]
    lines += [contacts.pop()] if contacts and values.happens(0.15) else []
    lines += values.sometimes([marked("address", "\n".join(values.address_lines()))], 0.88)
    return lines + (["  ".join(contacts[:2]), *contacts[2:]] if contacts and values.happens(0.4) else contacts)


def _sale_details(values: Values, facts: Facts, line: Callable[[str, str], str]) -> list[str]:
    colon = values.pick(": |: | : |:| ")
    shares = {"number": 0.8, "cashier": 0.6, "table": 0.15, "till": 0.3, "member": 0.1}
    fields = [colon.join(filled(facts[key], values)) for key, share in shares.items() if values.happens(share)]
    if values.happens(0.92):
        day = marked("date", values.date_in_figures() if values.happens(0.85) else values.day())
        time = values.maybe(f" {marked('time', values.make(facts['time'].kind))}", 0.7)
        fields.append(values.maybe(values.pick(facts["date"].texts) + colon, 0.65) + day + time)
    values.chance.shuffle(fields)
    lines = []
    while fields:
        lines.append(line(fields.pop(), fields.pop()) if len(fields) > 1 and values.happens(0.5) else fields.pop())
    return lines


def _items(values: Values, written: Callable[[float], str]) -> tuple[list[tuple[str, str, str, str]], float]:
    """Rows of name, count, price and amount, and their sum."""
    bought = [
        (values.goods(), values.chance.choice((1, 1, 1, 2, 3, 10)), round(10 ** values.chance.uniform(0, 2.2), 1))
        for _ in range(values.chance.choice((1, 1, 2, 2, 3, 5)))
    ]
    rows = [(name, str(count), written(price), written(count * price)) for name, count, price in bought]
    return rows, sum(count * price for _, count, price in bought)


def _receipt_sums(values: Values, facts: Facts, net: float) -> list[tuple[str, str]]:
    sign = values.pick("||||$|$|£|€|RM |Rs |SGD ")
    rows: list[tuple[str, str]] = []

    def add(key: str, amount: float, label: str = "") -> None:
        written = marked(key, f"{sign}{amount:.2f}") if len(sign) == 1 else sign + marked(key, f"{amount:.2f}")
        rows.append((label or values.pick(facts[key].texts), written))

    total = net
    if values.happens(0.65):
        add("subtotal", net)
        for key, share, rate in (("discount", 0.3, -0.1), ("service", 0.15, 0.1), ("tax", 0.75, 0.06)):
            if values.happens(share):
                amount = round(net * rate, 2) if values.happens(0.8) else 0.0
                add(key, abs(amount))
                total += amount
    is_rounded = values.happens(0.35)
    if is_rounded:
        rounded = round(total * 20) / 20
        if values.happens(0.6):
            add("unrounded", total, values.pick(facts["total"].texts))
        add("rounding", round(rounded - total, 2) + 0.0)
        total = rounded
    rounded_label = values.pick("Total|Rounded Total|Total after rounding|Net Total|To pay")
    add("total", total, rounded_label if is_rounded else "")
    if values.happens(0.7):
        cash = math.ceil(total / (note := values.chance.choice((0.05, 5, 10, 50, 100))) - 1e-6) * note
        add("cash", cash)
        add("change", abs(cash - total))
    else:
        add("card", total, values.pick("Visa|Mastercard|Debit card|Paid by card"))
    if values.happens(0.2) and not any("\x02tax\x1f" in amount for _, amount in rows):
        add("tax", total * 0.06 / 1.06, values.pick("Tax included in total|Total includes VAT of|Incl. GST"))
    return rows


def invoice(values: Values) -> Draft:
    topic, layout = topics("fields")["invoice"], any_layout(values)
    facts, currency = topic.facts, values.currency if values.happens(0.7) else "{}"

    def written(amount: float) -> str:
        return currency.format(f"{amount * 10:,.2f}")

    def address(key: str) -> list[str]:
        return [marked(key, values.pick("\n|\n|, ").join(each.rstrip(",") for each in values.address_lines()))]

    seller = [*values.sometimes([values.pick("From:|Supplier:")], 0.2), marked("seller", values.company())]
    seller += values.sometimes(address("address.seller"), 0.8)
    buyer = [values.pick(":\n|:\n|\n|: |: ").join(filled(facts["buyer"], values))]
    buyer += values.sometimes(address("address.buyer"), 0.7)
    delivery = values.sometimes([values.pick("Ship to:|Deliver to:"), *address("address.delivery")], 0.25)
    shares = {"number": 0.9, "date": 0.9, "due": 0.65, "order": 0.4, "account": 0.2, "terms": 0.3, "contact": 0.15}
    details = layout([filled(facts[key], values) for key in shares if values.happens(shares[key])] or [("Page", "1")])
    rows, net = _items(values, written)
    wordings = {key: questions_about(fact) for key, fact in facts.items()}
    name, count, price, amount = rows[0]
    if sum(row[0] == name for row in rows) == 1:
        rows[0] = name, marked("count", count), marked("price", price), amount
        wordings["count"] = [f"How many of {name} were ordered?", f"What is the quantity of {name}?"]
        wordings["price"] = [f"What is the unit price of {name}?", f"What does one {name} cost?"]
    header = values.pick("Description,Qty,Unit price,Amount|Item,Quantity,Rate,Total|Product,Units,Price,Line total")
    items = (markdown if values.happens(0.4) else aligned)([header.split(","), *rows])
    extras = {
        key: net * rate for key, rate in (("discount", -0.05), ("shipping", 0.03), ("tax", 0.2)) if values.happens(0.55)
    }
    amounts = {"subtotal": net} if extras else {}
    amounts |= extras | {"total": net + sum(extras.values())}
    sums = layout([(values.pick(facts[key].texts), marked(key, written(abs(each)))) for key, each in amounts.items()])
    footer = [": ".join(filled(facts[key], values)) for key in ("iban", "tax_id") if values.happens(0.3)]
    top = [[values.pick(topic.titles)], seller][:: values.chance.choice((1, -1))]
    middle = [details, values.sometimes(buyer, 0.92)][:: values.chance.choice((1, -1))]
    gap = values.sometimes([""], 0.8)
    lines = [line for part in (*top, *middle, delivery, items, sums, footer) if part for line in (*part, *gap)]
    if "Net " in unmarked("".join(details)) or " days" in "".join(details):
        del wordings["due"]  # the terms answer it too
    favoured = ("seller", "buyer", "total", "due", "date", "number")
    return Draft(lines, dict(wordings), favoured, values.happens(0.1), 0.015 if values.happens(0.15) else 0.0)
