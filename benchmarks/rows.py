"""How many line items of generated invoices a `rows` field gets right, and how its time grows with a table's length.

    python benchmarks/rows.py [--invoices 400] [--seed 1] [--show 5] [--scaling]

An invoice has one of seven languages, and a random mix of columns, alignments and the traits below. A row is right if
its whole description, its quantity, its price and its amount are. The rules were mended on seed 0.
"""

import argparse
import textwrap
import time
from collections import Counter, defaultdict
from decimal import Decimal
from random import Random

from rasor import Document, Reader, extract
from rasor._document.read import document_of
from rasor._formats.file import File
from rasor._formats.page import Page, Run
from rasor._formats.parts import Content, Pages
from rasor._text.located import located, packed
from rasor._training.mix.generated.draft import unmarked
from rasor._training.mix.generated.pages import invoices, sections
from rasor._training.mix.generated.pages.blocks import beside, fields
from rasor._training.mix.generated.pages.paper import LANGUAGES, Paper
from rasor._training.mix.generated.pages.printing import RULE

COLUMNS = {
    "description": "What is the item?",
    "quantity": {"question": "What is the quantity?", "type": "number"},
    "price": {"question": "What is the unit price?", "type": "money"},
    "amount": {"question": "What is the line's amount?", "type": "money"},
}
TRAITS = {"wraps": 0.5, "groups": 0.15, "two pages": 0.2, "padded": 0.4, "no header": 0.06, "plain text": 0.12}
FIGURES_STAND = ["first line"] * 5 + ["last line", "middle", "own line"]
FURTHER = {  # in the order of LANGUAGES
    "position": "Pos.|N°|Nº|Riga|Nr|#|Line",
    "code": "Art.-Nr.|Réf.|Código|Cod.|Artikelnr.|Ref.|SKU",
    "day": "Datum|Date|Fecha|Data|Datum|Data|Date",
    "unit": "Einheit|Unité|Ud.|U.M.|Eenheid|Un.|Unit",
    "discount": "Rabatt|Remise|Dto.|Sconto|Korting|Desc.|Disc.",
    "tax": "MwSt.|TVA|% IVA|IVA|Btw|IVA|VAT",
}
ORDERS = [
    "position code day description quantity unit price discount tax amount",
    "position quantity unit code description price discount amount tax",
    "day code description tax price quantity unit discount amount",
]


def item(paper, traits, number, keys):
    count, price = paper.chance.choice((1, 1, 1, 2, 3, 12, 40, 2.5)), round(10 ** paper.chance.uniform(0.3, 3.2), 2)
    off = paper.chance.choice((0, 0, 5, 10)) if "discount" in keys else 0
    amount = round(count * price * (1 - off / 100), 2)
    name = " ".join(paper.goods() for _ in range(paper.chance.randint(1, 5) if "wraps" in traits else 1))
    write = paper.priced if "signs" in traits else paper.figures
    cells = {"position": str(number), "code": paper.code(), "day": paper.day(), "description": name}
    cells |= {"quantity": paper.figures(count) if count % 1 else str(count), "unit": paper.pick("pcs|h|kg|m")}
    cells |= {
        "price": write(price),
        "discount": f"{off}%" * bool(off),
        "tax": paper.value("rate"),
        "amount": write(amount),
    }
    return cells, (name, *(Decimal(str(each)) for each in (count, price, amount)))


def table(paper, traits):
    """Its lines, each with the step down to it, and its items. None stands for a page's end."""
    chance, further = (
        paper.chance,
        {key: words.split("|")[LANGUAGES.index(paper.language)] for key, words in FURTHER.items()},
    )
    keys = [key for key in chance.choice(ORDERS).split() if key in COLUMNS or paper.happens(0.25)]
    header = further | {"description": paper.word("item"), "amount": paper.word("amount")}
    header |= {key: paper.label(key) for key in ("quantity", "price")}
    made = [
        item(paper, traits, number + 1, keys) for number in range(chance.randint(3 if "two pages" in traits else 1, 9))
    ]
    widths = {key: max(len(each[key]) for each in [header, *(cells for cells, _ in made)]) for key in keys}
    widths["description"] = min(widths["description"], 34)
    gap, align, heading_align = " " * chance.randint(2, 6), paper.pick(">|>|>|^|<"), paper.pick("||||^|<")

    def line(cells, align=align):
        return gap.join(
            f"{cells.get(key, ''):{'<' if key in keys[: keys.index('description') + 1] else align}{widths[key]}}"
            for key in keys
        )

    def summed(label, rows):
        return 1.5, line(
            {"description": paper.label(label), "amount": paper.figures(float(sum(row[3] for _, row in rows)))}
        )

    head = [] if "no header" in traits else [(2, line(header, heading_align or align))]
    lines, step, half = list(head), 1.6 if "padded" in traits else 1, len(made) // 2
    for number, (cells, _) in enumerate(made):
        if "groups" in traits and half and number in (0, half):
            lines += [*[summed("net", made[:half])] * bool(number), (2, paper.word("trades"))]
        if "two pages" in traits and number == len(made) - 1:
            carried = [summed("carried", made[:number])] * paper.happens(0.5)
            again = [(1, paper.value("seller")), (1, f"{paper.label('date')}: {paper.value('date')}"), (2, "")]
            lines += [*carried, (4, paper.word("page")), None, *again, *head * paper.happens(0.7), *carried]
        names = [{"description": each} for each in textwrap.wrap(cells["description"], 34, break_on_hyphens=False)]
        figures, steps = cells | {"description": ""}, [step] + [1] * len(names)
        if "own line" in traits or ("middle" in traits and len(names) % 2 == 0):
            at = len(names) if "own line" in traits else len(names) // 2
            names.insert(at, figures)
            steps[at : at + 2] = [1] if "own line" in traits else [0.5, 0.5]
        else:
            at = -1 if "last line" in traits else len(names) // 2 * ("middle" in traits)
            names[at] = figures | names[at]
        lines += zip(steps, map(line, names), strict=False)
    return lines, [row for _, row in made]


def invoice(chance):
    paper = Paper(chance)
    traits = {name for name, share in (TRAITS | {"signs": 0.4}).items() if paper.happens(share)}
    traits |= {chance.choice(FIGURES_STAND[:-2] if "plain text" in traits else FIGURES_STAND), paper.language}
    if traits & {"middle", "last line"} and "plain text" not in traits:
        traits.add("padded")  # or nobody could tell whose a line is
    title, details = invoices._heading(paper, "invoice", "number", "date")
    details += sections.labelled(paper, sections.some(paper, invoices._DETAILS))
    lines, rows = table(paper, traits)
    sums, _ = invoices._sums(paper, float(sum(row[3] for row in rows)), *paper.rare_keys("money", 1))
    above = [*beside(*sections.parties_of(paper)), "", *title, "", *fields(paper, details), ""]
    below = ["", *sums, "", *paper.sentences("pay"), "", *invoices._footer(paper)]
    above, below = ([(1, unmarked(each).replace(RULE, "")) for each in part] for part in (above, below))
    lines = [*above, *lines, *below]
    if "plain text" in traits:
        return Document("".join("\n" * round(each[0]) + each[1] if each else "\n\n" for each in lines)), rows, traits
    return printed(lines), rows, traits


def printed(lines):
    pages, base = [Page(1, 1200, [], shown_size=(900, 1200))], 40
    for each in lines:
        if each is None:
            pages.append(Page(len(pages) + 1, 1200, [], shown_size=(900, 1200)))
            base = 40
            continue
        page, base, left = pages[-1], base + 11 * each[0], 40
        for piece in each[1].split("  "):
            if words := piece.strip():
                start = left + 4.5 * piece.index(words)
                boxes = [
                    (len(pages), start + 4.5 * at, base - 9, start + 4.5 * (at + 1), base) for at in range(len(words))
                ]
                page.runs.append(
                    Run(located(words, packed(boxes)), start, boxes[-1][3], base, 9, False, len(page.runs))
                )
            left += 4.5 * (len(piece) + 2)
    return document_of(Content([Pages(pages)]), File(b"", "invoice.pdf"))


def found_in(record):
    values = (
        [cell and (cell.text if cell.value is None else cell.value) for cell in row.values()] for row in record["items"]
    )
    return [(" ".join((name or "").split()), *figures) for name, *figures in values]


def accuracy(reader, count, seed, show):
    made = [invoice(Random(f"{seed} {number}")) for number in range(count)]
    records = extract({"items": {"rows": COLUMNS}}, [document for document, *_ in made], reader)
    tallies, scores, flags = defaultdict(Counter), defaultdict(list), defaultdict(list)
    for number, ((_, rows, traits), record) in enumerate(zip(made, records, strict=True)):
        assert not record.error, record.error
        found = found_in(record)
        right = (Counter(found) & Counter(rows)).total()
        for trait in ("all", *traits):
            tallies[trait].update(invoices=1, right=2 * right, rows=len(found) + len(rows))
        flags["right" if found == rows else "wrong"].append("items" in record.check)
        for row, cells in zip(found, record["items"], strict=True):
            scores[round(min(cell.score for cell in cells.values() if cell), 2)].append(row in rows)
        if found != rows and (show := show - 1) >= 0:
            print(
                number,
                sorted(traits),
                "\n  missed",
                [r for r in rows if r not in found][:2],
                "\n  found",
                [r for r in found if r not in rows][:2],
            )
    for trait, tally in sorted(tallies.items()):
        print(f"{trait:12}{tally['invoices']:5} invoices, F1 {100 * tally['right'] / tally['rows']:.1f}")
    for score, rights in sorted(scores.items()):
        print(f"scored {score:.2f}: {sum(rights)} of {len(rights)} rows are right")
    for name, flagged in sorted(flags.items()):
        print(f"{sum(flagged)} of {len(flagged)} invoices whose rows are {name} are flagged")


def scaling(reader):
    header = f"{'Description':30}{'Qty':>6}{'Unit price':>14}{'Amount':>14}"
    for count in (1000, 10_000):
        rows = [
            f"{f'Part {at}':30}{at % 7 + 1:6}{at + 0.5:14.2f}{(at % 7 + 1) * (at + 0.5):14.2f}" for at in range(count)
        ]
        pages = [
            each for at in range(0, count, 80) for each in (*((1, row) for row in [header, *rows[at : at + 80]]), None)
        ]
        for name, document in {
            "text": Document("\n".join([header, *rows]), "a.txt"),
            "pages": printed(pages[:-1]),
        }.items():
            start = time.process_time()
            [record] = extract({"items": {"rows": COLUMNS}}, document, reader)
            print(
                f"{name}: {len(record['items']):,} of {count:,} rows in {time.process_time() - start:.1f} s of CPU time"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--invoices", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=0, help="print what is wrong in this many invoices")
    parser.add_argument("--scaling", action="store_true")
    options = parser.parse_args()
    if options.scaling:
        scaling(Reader.load())
    else:
        accuracy(Reader.load(), options.invoices, options.seed, options.show)
