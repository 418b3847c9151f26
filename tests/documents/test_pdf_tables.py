import pytest
from pdf_files import blocks, box, headings_of, lines, page_of, read, rows, rule, text

PLANS = [
    ["Plan", "Help", "Setup", "Monthly\nfee"],
    ["Basic", "By email on\nworking days", "$40", "$15"],
    ["Plus", "By phone", "", "$25"],
    ["Premium for\nlarge teams", "On site", "$90", "$55"],
]
PLANS_AS_TEXT = (
    "Plan | Help | Setup | Monthly fee\nBasic | By email on working days | $40 | $15\nPlus | By phone | $25\n"
    "Premium for large teams | On site | $90 | $55"
)
PLANS_BY_LINE = [
    [[*cell.split("\n"), ""][line] for cell in row] for row in PLANS for line in range(1 + ("\n" in "".join(row)))
]
XS, YS = (45, 195, 295, 395, 495), (139, 167, 195, 211, 239)
LINES = "".join(rule(x, YS[0], x, YS[-1]) for x in XS) + "".join(rule(XS[0], y, XS[-1], y) for y in YS)
BOXES = "".join(box(XS[c], YS[r], XS[c + 1], YS[r + 1]) for r in range(4) for c in range(4))
BARS = "".join(f"{x} {800 - YS[-1]} .5 100 re f " for x in XS) + "".join(f"45 {800 - y} 450 .5 re f " for y in YS)


@pytest.mark.parametrize("drawn", ["", LINES, BOXES, BARS, "".join(rule(45, y, 495, y) for y in YS)], ids=range(5))
@pytest.mark.parametrize("by_line", [False, True])
def test_wrapped_and_empty_cells(drawn, by_line):
    ys = (150, 162, 178, 190, 206, 222, 234)
    table = "".join(rows(row, y=y) for row, y in zip(PLANS_BY_LINE, ys, strict=True)) if by_line else rows(*PLANS)
    document = read(drawn + text("These are the plans that we offer to all of our customers.", 50, 120) + table)
    assert document.text.partition("\n\n")[2] == PLANS_AS_TEXT
    assert headings_of(document, "$25") == ("Plus", "Monthly fee")


def test_a_table_drawn_column_by_column():
    page = lines("Item", "Kettle", "Toaster") + lines("Price", "$30", "$45", x=200) + lines("Stock", "7", "9", x=300)
    assert headings_of(read(page), "$45") == ("Toaster", "Price")


def test_lines_between_columns_but_not_between_rows():
    drawn = "".join(rule(x, 139, x, 220) for x in XS[:4]) + "".join(rule(45, y, 395, y) for y in (139, 154, 220))
    table = [["Item", "Count", "Price"], ["Kettle", "2", "$30"], ["Toaster", "1", "$45"], ["", "Total", "$105"]]
    document = read(drawn + rows(*table))
    assert [headings_of(document, cell) for cell in ("$45", "$105")] == [("Toaster", "Price"), ("Total", "Price")]


def test_merged_cells():
    drawn = box(45, 139, 195, 171) + box(195, 139, 395, 155) + box(195, 155, 295, 171) + box(295, 155, 395, 171)
    drawn += box(45, 171, 195, 203) + "".join(box(x, y, x + 100, y + 16) for x in (195, 295) for y in (171, 187))
    page = text("Region", 50, 158) + text("Staff", 280, 150) + rows(["", "Role", "Count"], y=166)
    document = read(drawn + page + text("North", 50, 190) + rows(["", "Cooks", "12"], ["", "Pilots", "7"], y=182))
    assert headings_of(document, "7") == ("North", "Pilots", "Staff", "Count")


@pytest.mark.parametrize("years", [(270, 450), (210, 390)])
def test_unruled_headings_over_several_columns(years):
    xs = (50, 210, 270, 330, 390, 450, 510)
    table = [["Region", *["Sales", "Costs", "Profit"] * 2], ["North", "11", "12", "13", "14", "15", "16"]]
    document = read(rows(["2029", "2030"], xs=years, y=134) + rows(*table, ["South", *"123456"], xs=xs))
    assert [headings_of(document, cell) for cell in ("11", "13", "14")] == [
        ("North", "2029", "Sales"),
        ("North", "2029", "Profit"),
        ("North", "2030", "Sales"),
    ]


def test_signs_and_leaders_of_a_financial_statement():
    table = [
        ["", "", "2029", "", "2030"],
        ["Sales " + ". " * 20, "$", "1,200", "$", "1,500"],
        ["Costs", "", "900", "", "950"],
    ]
    document = read(rows(*table, xs=(50, 250, 280, 350, 380)))
    assert document.text == "2029 | 2030\nSales | $ 1,200 | $ 1,500\nCosts | 900 | 950"
    assert headings_of(document, "950") == ("Costs", "2030")


@pytest.mark.parametrize("repeats_its_header", [False, True])
@pytest.mark.parametrize("rest", [1, 3])
def test_a_table_goes_on_over_a_page(repeats_its_header, rest):
    header, body = ["Part", "Count", "Price"], [[f"Bolt {name}", f"{n}", f"${n}9"] for n, name in enumerate("ABCDEF")]
    second = [header] * repeats_its_header + body[-rest:]
    document = read(rows(header, *body[:-rest], y=60) + text("1", 300, 770), rows(*second, y=60) + text("2", 300, 770))
    assert document.text.split("\n") == [" | ".join(row) for row in (header, *body)]
    assert headings_of(document, "$59") == ("Bolt F", "Price")
    assert (page_of(document, "$09"), page_of(document, "$59")) == (1, 2)


def test_a_cell_that_a_page_cuts_in_two():
    first = rows(["Charge", "Amount", "When"], ["Rent", "$820", "Within thirty"], y=700)
    document = read(first, text("days of the invoice", 300, 100) + rows(["Deposit", "$900", "On signing"], y=116))
    assert headings_of(document, "Within thirty days of the invoice") == ("Rent", "When")
    assert headings_of(document, "$900") == ("Deposit", "Amount")


def test_cells_of_prose_are_not_columns():
    table = [
        ["Risk", "Cure"],
        [
            "The supplier may fail to\ndeliver the goods on time\nin the winter months",
            "Keep a second supplier and\nhold stock for six weeks in\nthe main warehouse",
        ],
        [
            "Prices may rise faster than\nthe index of the contract",
            "Review the prices with the\ncustomer every quarter",
        ],
    ]
    assert read(rows(*table, step=20)).text.split("\n") == [" | ".join(row).replace("\n", " ") for row in table]


def test_a_frame_around_prose_is_no_table():
    page = box(40, 100, 560, 300) + rule(40, 130, 560, 130) + text("Read this first.", 50, 120)
    assert blocks(read(page + lines("The rent is due on the", "first day."))) == [
        ("paragraph", "Read this first."),
        ("paragraph", "The rent is due on the first day."),
    ]


def test_bold_numbers_head_their_columns():
    page = rows(["Weight", "1", "5", "10"], font="B") + rows(
        ["Near", "$4", "$9", "$15"], ["Far", "$6", "$12", "$20"], y=166
    )
    assert headings_of(read(page), "$12") == ("Far", "5")


def test_lines_above_and_below_do_not_cut_a_number_in_spaced_letters():
    page = "".join(rule(x, top, x, top + 40) for x in (50, 122, 139) for top in (100, 300))
    assert read(page + text("INVOICE 20417", 50, 200, state="3 Tc")).text == "INVOICE: 20417"
