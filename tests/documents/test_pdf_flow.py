"""Reading order, paragraphs, and what stands outside the flow of a sentence."""

import random
import re
import textwrap
from collections import Counter

import pypdfium2
import pytest
from pdf_files import blocks, entry, fields, lines, page_of, pdf, prose, read, rows, text

from rasor._document.read import extract
from rasor._formats.file import File

DEPOT = (
    "The depot in Bergen is run by Fjord Storage under a lease that ends in June, and it holds all of the "
    "spare parts that the ferries need during the winter months."
)
SHOP = (
    "The shop in Lund is cleaned by Sparkle Services for a fee of 900 euros, which is paid at the end of "
    "each month by the owner of the building."
)
CREW = "The crew of each boat is trained in first aid by the harbour office, and it has to pass a test every year."


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize("stagger", [0, 6])
def test_columns_are_read_one_after_the_other(count, by_row, stagger):
    stories = [DEPOT, SHOP, CREW][:count]
    places = [
        (150 + 12 * row + stagger * (column % 2), 40 + 180 * column, line)
        for column, story in enumerate(stories)
        for row, line in enumerate(textwrap.wrap(story, 34))
    ]
    title, end = (
        "News from the harbour and from the town around it",
        "All of this was true when it went to print in May.",
    )
    drawn = "".join(text(line, x, y) for y, x, line in (sorted(places) if by_row else places))
    assert read(text(title, 40, 110, 16) + drawn + text(end, 40, 260)).text.split("\n\n") == [title, *stories, end]


@pytest.mark.parametrize(
    ("rotate", "matrix"),
    [(90, "0 1 -1 0 800 0"), (0, "0 -1 1 0 -200 800"), (180, "-1 0 0 -1 600 800"), (90, "1 0 0 1 0 0")],
)
def test_a_turned_page_reads_as_an_upright_one(rotate, matrix):
    page = f"{matrix} cm " + prose(DEPOT, 34, y=300) + prose(SHOP, 34, x=250, y=300)
    assert read(page, rotate=rotate).text == f"{DEPOT}\n\n{SHOP}"


def test_columns_below_a_table_with_the_same_gutter():
    wrapped = textwrap.wrap(f"{DEPOT} {SHOP}", 40)
    table = rows(["Plan", "Fee"], ["Basic", "$15"], ["Plus", "$25"], xs=(50, 300), y=90)
    assert blocks(read(table + lines(*wrapped[:3]) + lines(*wrapped[3:], x=300)))[-1] == (
        "paragraph",
        f"{DEPOT} {SHOP}",
    )


def test_a_paragraph_over_three_pages_with_a_broken_word_at_each_end():
    pages = [text(line, 50, 150) for line in ("It is for the main-", "tenance of the gar-", "den only.")]
    assert read(*pages).text == "It is for the maintenance of the garden only."


def test_text_in_another_direction_is_a_note():
    page = lines("The rent is paid on the", "first day.") + "q .7 .7 -.7 .7 150 600 cm BT /F 40 Tf (DRAFT) Tj ET Q"
    assert blocks(read(page, page))[-2:] == [("paragraph", "The rent is paid on the first day."), ("note", "DRAFT")]


def test_headings_lists_and_hard_line_ends():
    page = text("Lease", 50, 100, 18) + text("1. Parties", 50, 130, font="B") + prose(DEPOT, y=144)
    page += text("1.1 Duties", 50, 190, font="B") + text("(a)", 50, 204) + prose(SHOP, 80, x=75, y=204)
    page += text("(b)", 50, 228) + text("Keys are returned.", 75, 228) + lines("\u2022 Soap", "\u2022 Towels", y=250)
    document = read(
        page + lines("Acme Ltd", "12 Mill Lane", y=290) + text("2. Rent", 50, 330, font="B") + text(CREW, 50, 344)
    )
    assert blocks(document)[2:8] == [
        ("paragraph", DEPOT),
        ("heading", "1.1 Duties"),
        ("item", f"(a) {SHOP}"),
        ("item", "(b) Keys are returned."),
        ("item", "• Soap"),
        ("item", "• Towels"),
    ]
    assert blocks(document)[8] == ("paragraph", "Acme Ltd\n12 Mill Lane")
    assert [document.blocks[at].section for at in (4, -1)] == [
        ("Lease", "1. Parties", "1.1 Duties"),
        ("Lease", "2. Rent"),
    ]


@pytest.mark.parametrize("step", [12, 24])
def test_wrapped_lines_are_neither_fields_nor_items(step):
    wrapped = [
        "The customer shall pay each invoice of the supplier in full within thirty",
        "(30) days, and shall send each payment to the supplier's own bank in",
        "Leeds: a cheque is not accepted unless the supplier has agreed to it.",
    ]
    assert blocks(read(lines(*wrapped, step=step))) == [("paragraph", " ".join(wrapped))]


@pytest.mark.parametrize("font", ["F", "C"])
def test_justified_prose_is_no_table(font):
    generator, words = random.Random(0), f"{DEPOT} {SHOP} {CREW}".split()
    for _ in range(10):
        story = " ".join(words[generator.randrange(20) :])
        wrapped = textwrap.wrap(story, width := generator.randrange(24, 70))
        page = "".join(
            text(
                line,
                50,
                150 + 12 * row,
                font=font,
                state=f"{6 * (width + 2 - len(line)) / max(line.count(' '), 1):.2f} Tw",
            )
            for row, line in enumerate(wrapped)
        )
        document = read(page)
        assert document.text.split() == story.split()
        assert {kind for kind, _ in blocks(document)} == {"paragraph"}


def test_justified_capitals_are_no_table():
    wrapped = ["MUTUAL CONFIDENTIAL DISCLOSURE", "AGREEMENT BETWEEN COMPANIES", *textwrap.wrap(DEPOT, 36)]
    spaces = [6 * (37 - len(line)) / max(line.count(" "), 1) for line in wrapped]
    page = "".join(
        text(line, 50, 150 + 12 * row, font="C", state=f"{spaces[row]:.2f} Tw") for row, line in enumerate(wrapped)
    )
    assert read(page).text == " ".join(wrapped)


def test_a_sentence_runs_on_past_a_caption_and_clauses_keep_their_bare_numbers():
    first = (
        text("7", 30, 150)
        + text("Keys are returned at the end.", 50, 150)
        + text("8", 30, 174)
        + prose(DEPOT.removesuffix(" winter months."), 78, y=174)
    )
    document = read(first, text("Figure 2. The depot.", 50, 300) + text("winter months.", 50, 340))
    assert blocks(document) == [
        ("item", "7 Keys are returned at the end."),
        ("item", f"8 {DEPOT}"),
        ("paragraph", "Figure 2. The depot."),
    ]


@pytest.mark.parametrize(
    ("margins", "notes"),
    [
        (lambda n: text(f"{n + 6}", 300, 760), []),
        (lambda n: text(f"- {n} -", 300, 40), []),
        (lambda n: text("Supply Agreement", 50, 40) + text(f"Page {n} of 3", 480, 770), ["Supply Agreement"]),
        (lambda n: text(f"Acme Ltd, page {n}", 50, 750) + text("Private", 50, 762), ["Acme Ltd, page 1", "Private"]),
        (lambda n: text(["Fees", "Law", "Costs"][n - 1], 50, 90) + text(f"{n}", 540, 90), ["Fees", "Law", "Costs"]),
        (lambda n: rows(["Invoice:", "114", "Date:", "4 May"], y=40), ["Invoice: 114", "Date: 4 May"]),
        (lambda n: text("Lease, continued", 50, 40) * (n == 2), ["Lease, continued"]),
    ],
    ids=range(7),
)
def test_a_sentence_runs_on_past_headers_and_page_numbers(margins, notes):
    bodies = [
        "The customer pays each invoice within thirty",
        "days. Any dispute goes to the courts of New",
        "South Wales.",
    ]
    document = read(*(margins(number) + text(body, 50, 150) for number, body in enumerate(bodies, 1)))
    assert blocks(document) == [("paragraph", " ".join(bodies)), *(("note", note) for note in notes)]
    assert [page_of(document, word) for word in ("thirty", "days", "South")] == [1, 2, 3]


def test_what_differs_from_page_to_page_stays():
    pages = [text(f"Article {n}", 50, 60, 14) + prose(DEPOT) + text(f"Total: ${n}50", 50, 740) for n in (1, 2, 3)]
    assert [kind for kind, _ in blocks(read(*pages))] == ["heading", "paragraph", "label", "value"] * 3


def test_numbered_lines_leave_the_sentence():
    wrapped = textwrap.wrap(f"{DEPOT} {SHOP} {CREW}", 36)
    page = lines(*map(str, range(1, len(wrapped) + 1)), x=30, step=24) + lines(*wrapped, x=70, step=24)
    assert read(page).text.split() == " ".join(wrapped).split()


def test_a_footnote_follows_the_sentence_that_it_interrupts():
    first = text(r"(The rent is $450) Tj /F 6 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts (, and covers the main-) Tj", 50, 680)
    document = read(first + text("2 Heating is extra.", 50, 720, 8), text("tenance of the garden.", 50, 100))
    assert blocks(document) == [
        ("paragraph", "The rent is $450[2], and covers the maintenance of the garden."),
        ("note", "2 Heating is extra."),
    ]
    assert [page_of(document, word) for word in ("garden", "Heating")] == [2, 1]


@pytest.mark.parametrize(
    ("before", "size", "rise", "script", "after", "expected"),
    [
        ("It costs 450", 6, 4, "12", " a day", "It costs 450[12] a day"),
        ("It costs 450", 10, 4, "1", ".", "It costs 450[1]."),
        ("It holds 10", 6, 4, "6", " litres", "It holds 10⁶ litres"),
        ("It has 30 m", 6, 4, "2", ".", "It has 30 m²."),
        ("On the 21", 6, 4, "st", " of May", "On the 21st of May"),
        ("It is 101", 6, -2, "2", " in binary", "It is 101₂ in binary"),
        ("It takes 2", 6, 4, "1", "/2 days", "It takes 2 1/2 days"),
    ],
    ids=range(7),
)
def test_raised_and_lowered_text_changes_no_number(before, size, rise, script, after, expected):
    shown = f"({before}) Tj /F {size} Tf {rise} Ts ({script}) Tj /F 10 Tf 0 Ts ({after}) Tj"
    assert read(text(shown, 50, 150)).text == expected


def test_a_font_s_own_raised_digit():
    as_plain = "1 beginbfchar <B2> <0032> endbfchar"
    content = pdf(text("It costs $450² a day.", 50, 150), as_plain)  # the second page lends its stream
    content = content.replace(b"/Type /Font", b"/Type /Font /ToUnicode 6 0 R", 1)
    assert pypdfium2.PdfDocument(content)[0].get_textpage().get_text_range() == "It costs $4502 a day."
    assert extract(File(content, "a.pdf")).text == "It costs $450[2] a day."


def test_a_stacked_fraction():
    page = text("It takes 2", 50, 150, font="C") + text("1", 111, 146, 7, "C") + text("3", 111, 154, 7, "C")
    assert read(page + text("days", 122, 150, font="C")).text == "It takes 2 1/3 days"


@pytest.mark.parametrize(
    "again", [lines(*["The fee is 35 euros."], x=50.4, font="C"), text("35 euros", 116.3, 150, font="C")]
)
def test_text_drawn_twice_is_read_once(again):
    others = lines(*"ABCDEFG", y=300)
    assert read(text("The fee is 35 euros.", 50, 150, font="C") + others + again).text.startswith(
        "The fee is 35 euros.\n\nA"
    )


COMPOUNDS = "forty-five twenty-first non-exclusive self-employed thirty-day cloud-based e-mail 30-day COVID-19"
WORDS = "mainte|nance ten|ant high|est allow|ance Rotter|dam four|teen one|self AGREE|MENT"


@pytest.mark.parametrize("word", f"{COMPOUNDS} {WORDS}".split())
def test_a_hyphen_at_a_line_end_stays_only_in_a_compound(word):
    left, right = re.split("[-|]", word)
    assert (
        read(lines(f"It is about the {left}-", f"{right} here.")).text
        == f"It is about the {word.replace('|', '')} here."
    )


def test_a_range_broken_at_its_hyphen_never_becomes_one_number():
    assert "10-20 of" in read(lines("Room 1020 has the keys to lockers 10-", "20 of the hall.")).text


def test_addresses_side_by_side_and_fields_beside_them():
    stacks = [
        ["Bill to:", "Acme Ltd", "Leeds"],
        ["Ship to:", "Birch Depot", "York"],
        ["Number: 114", "Order:", "Due: 3 May"],
    ]
    places = [
        (150 + 12 * row, 50 + 170 * at, line) for at, stack in enumerate(stacks) for row, line in enumerate(stack)
    ]
    for order in (places, sorted(places)):
        document = read("".join(text(line, x, y) for y, x, line in order))
        addresses = {"Bill to": "Acme Ltd\nLeeds", "Ship to": "Birch Depot\nYork"}
        assert fields(document) == addresses | {"Number": "114", "Order": "", "Due": "3 May"}


def test_no_word_is_lost_or_repeated_whatever_the_layout():
    generator = random.Random(1)
    for _ in range(40):
        places = [(x, y) for x in range(40, 500, generator.choice([60, 110, 230])) for y in range(100, 400, 13)]
        places = generator.sample(places, generator.randrange(1, len(places)))
        places.sort(key=generator.choice([lambda p: p, lambda p: p[::-1], lambda p: generator.random()]))
        words = [generator.choice(["w{}", "W{}:", "W{}.", "$1{}", "W{} of"]).format(n) for n in range(len(places))]
        page = "".join(
            text(word, x, y, font=generator.choice("FFB")) for word, (x, y) in zip(words, places, strict=True)
        )
        entries = [entry("", f"v{n}", x + 35, y, width=20) for n, (x, y) in enumerate(places[: generator.randrange(4)])]
        words += [f"v{n}" for n in range(len(entries))]
        found = read(page, annotations=entries).text
        assert Counter(re.findall(r"\w+", found)) == Counter(re.findall(r"\w+", " ".join(words)))


def test_columns_drawn_row_by_row_above_blocks_that_are_drawn_whole():
    left = [
        "The tenant shall pay the rent on the first",
        "day of each month by bank transfer to",
        "the account that the landlord names.",
    ]
    right = [
        "The landlord shall repair the roof and",
        "the outer walls within twenty days of",
        "a notice from the tenant.",
    ]
    page = rows(*zip(left, right, strict=True), xs=(50, 300), step=12) + lines("Acme", "High Street", "Leeds", y=300)
    document = read(
        page + rows(["Invoice", "1042"], ["Date", "4 May"], ["Terms", "Net 30"], xs=(350, 450), y=300, step=12)
    )
    assert " ".join(left) in document.text
    assert " ".join(right) in document.text
