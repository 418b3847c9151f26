"""What `equals` does for the net amount, the tax and the total of generated invoices.

    python benchmarks/sums.py [--invoices 300] [--tuning]

A third of the invoices have one misprinted figure, and a few have no tax. The right answer is always the
printed one. The decoder's constants were chosen with `--tuning`, which has other labels and tables than the default.
Both were written together with the decoder's list of labels, so expect less of real invoices.
"""

import argparse
import random
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from rasor import Reader, extract

FIELDS = {
    "net": {"question": "What is the net amount?", "type": "money"},
    "vat": {"question": "How much is the tax?", "type": "money"},
    "total": {"question": "What is the total?", "type": "money"},
}
WITH_EQUALS = FIELDS | {"total": FIELDS["total"] | {"equals": "net + vat"}}
# In each list, the entries at even places are for tuning, and the others for measuring.
LABELS = {
    "net": [
        "Subtotal",
        "Sub-total",
        "Total excl. VAT",
        "Total before tax",
        "Net",
        "Net total",
        "Goods",
        "Taxable value",
    ],
    "vat": ["VAT {}%", "VAT @ {}%", "Sales tax", "Tax ({}%)", "Total VAT", "Total tax", "GST {}%", "VAT"],
    "total": ["Total", "TOTAL", "Total incl. VAT", "Grand total", "Gross", "Invoice total", "To pay", "Amount payable"],
}
SUMMARIES = ["lines", "last rows", "across", "last rows", "last rows", "across", "sentence", "lines"]
COLUMNS = [
    ("Description", "Qty", "Price", "Amount"),
    ("Item", "Units", "Rate", "Line total"),
    ("Product", "Qty", "Unit price", "Net", "VAT", "Gross"),
    ("Details", "Quantity", "Each", "Total"),
    ("Service", "Hours", "Rate", "Total"),
    ("Article", "Count", "Price", "Amount", "Tax", "Total"),
]
GOODS = [
    "Oak shelf",
    "Cable drum",
    "Site survey",
    "Toner",
    "Pump seal",
    "Cleaning",
    "Paint, white",
    "Hinges",
    "Hosting",
]
STYLES = ["{:,.2f}", "£{:,.2f}", "${:,.2f}", "{:.2f} EUR", "comma"]


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def misprinted(amount, rng):
    """With one digit changed, or two swapped. It is off by more than rounding."""
    while True:
        digits = list(str(int(100 * amount)))
        place = rng.randrange(len(digits) - 1)
        if rng.random() < 0.5:
            digits[place : place + 2] = digits[place + 1], digits[place]
        else:
            digits[place] = rng.choice("123456789")
        if abs((wrong := Decimal("".join(digits)).scaleb(-2)) - amount) >= Decimal("0.05"):
            return wrong


def invoice(rng, is_tuning, is_sound):
    """Its parts, each a line or a table, and its three printed figures."""

    def pick(choices):
        return rng.choice(choices[0 if is_tuning else 1 :: 2])

    def shown(amount):
        if style == "comma":
            return f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))
        return style.format(amount)

    style, rate, columns = rng.choice(STYLES), rng.choice([5, 7, 10, 19, 20, 21]), pick(COLUMNS)
    table, net = [columns], Decimal(0)
    for name in rng.sample(GOODS, rng.randint(1, 6)):
        count, price = rng.randint(1, 9), Decimal(rng.choice([rng.randrange(500, 40_000), 500 * rng.randint(1, 40)]))
        amount = cents(count * price / 100)
        tax, net = cents(amount * rate / 100), net + amount
        table.append((name, str(count), *map(shown, (price / 100, amount, tax, amount + tax)))[: len(columns)])
    figures = {"net": net, "vat": cents(net * rate / 100)}
    figures["total"] = net + figures["vat"] + rng.choice([0] * 9 + [Decimal("0.01")])
    if not is_sound:
        name = rng.choice(list(figures))
        figures[name] = misprinted(figures[name], rng)
    summary = [(pick(LABELS[name]).format(rate), shown(amount)) for name, amount in figures.items()]
    if is_sound and rng.random() < 0.1:  # a seller who charges no tax
        table, figures = [row[:4] for row in table], {"net": None, "vat": None, "total": net}
        summary = [(pick(LABELS["total"][:1] * 2 + LABELS["total"][6:]), shown(net))]
    paid = rng.choice([None, None, Decimal(0), cents(figures["total"] * rng.randint(1, 6) / 10)])
    after = [] if paid is None else [("Paid", shown(paid)), ("Balance due", shown(figures["total"] - paid))]
    parts = ["Harrow Lane Supplies", f"Invoice number: {rng.randrange(1000, 99_999)}", "Date: 12 May 2030", table]
    match pick(SUMMARIES):
        case "last rows":
            table += [(*[""] * (len(table[0]) - 2), *each) for each in summary + after]
        case "across":
            parts.append(list(zip(*summary + after, strict=True)))
        case "sentence" if len(summary) == 3:
            parts.append("The work comes to {}, plus tax of {}, which makes {}.".format(*(each for _, each in summary)))
        case _:
            parts += map(": ".join, summary + after)
    return [*parts, f"Please pay within {rng.choice([14, 30])} days."], figures


def as_html(part):
    if isinstance(part, str):
        return f"<p>{part}</p>"
    return f"<table>{''.join('<tr><td>' + '<td>'.join(row) for row in part)}</table>"


def as_text(part):
    if isinstance(part, str):
        return part
    widths = [max(map(len, column)) + 3 for column in zip(*part, strict=True)]
    return "\n" + "".join("".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in part)


def write_invoices(folder, count, is_tuning):
    """The path and the printed figures of each, and whether they add up."""
    rng = random.Random(int(is_tuning))
    for number in range(count):
        parts, figures = invoice(rng, is_tuning, is_sound := number % 3 > 0)
        path, write = rng.choice([(folder / f"{number}.html", as_html), (folder / f"{number}.txt", as_text)])
        path.write_text("\n".join(map(write, parts)), encoding="utf-8-sig")
        yield path, figures, is_sound


def is_right(answer, name, figures):
    """Where there is no tax, the total may also be given as the net amount."""
    value = answer and answer.value
    return value == figures[name] or (name == "net" and figures["vat"] is None and value == figures["total"])


def report(title, records, invoices):
    wrong = unmarked = 0
    flagged, marked = {True: [], False: []}, {True: [], False: []}
    for record, (_, figures, is_sound) in zip(records, invoices, strict=True):
        errors = [name for name in figures if not is_right(record[name], name, figures)]
        wrong += len(errors)
        unmarked += sum(record[name] is not None and name not in record.check for name in errors)
        flagged[is_sound].append(any("net + vat" in reason for reason in record.check.values()))
        marked[is_sound].append(bool(record.check))
    print(f"{title}: {wrong} of {3 * len(invoices)} cells are wrong or empty; {unmarked} are wrong and not marked")
    for is_sound, kind in ((False, "misprinted"), (True, "sound")):
        counts = f"{sum(flagged[is_sound])} are flagged for the sum, and {sum(marked[is_sound])} are marked at all"
        print(f"  of {len(flagged[is_sound])} {kind} invoices, {counts}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--invoices", type=int, default=300)
    parser.add_argument("--tuning", action="store_true")
    options, reader = parser.parse_args(), Reader.load()
    with TemporaryDirectory() as folder:
        invoices = list(write_invoices(Path(folder), options.invoices, options.tuning))
        for title, fields in (("without equals", FIELDS), ("with equals", WITH_EQUALS)):
            report(title, extract(fields, [path for path, _, _ in invoices], reader), invoices)


if __name__ == "__main__":
    main()
