"""The blocks that are found in plain text, and how a model is shown them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor import Document
from rasor._document.passages import cut_passages, joined, whole_parts
from rasor._document.views import view_of
from rasor._formats.parts import Cell
from rasor._structure.builder import Builder
from rasor._text.located import Box, placed

ROWS = [["Part", "Colour", "Stock"], ["Brake pad", "grey", "12"], ["Bell", "red", "1400"], ["Rim", "black", "7"]]


def blocks(text, *kinds):
    return [text[block.start : block.end] for block in Document(text).blocks if block.kind in kinds]


def headings(document):
    cells = (block for block in document.blocks if block.kind == "cell")
    return {document.text[cell.start : cell.end]: (*cell.row_headings, *cell.column_headings) for cell in cells}


def grid(rows, header_rows=0):
    return [
        Cell(text, row, column, is_heading=row < header_rows)
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
    ]


def document_of(builder):
    text, blocks, pages, *_ = builder.build()
    return Document(text, _blocks=blocks, _pages=pages)


def built(cells):
    builder = Builder()
    builder.table(cells)
    return document_of(builder)


def typed(pattern, rule=None):
    lines = [pattern.format(*row) for row in ROWS]
    return lines[:1] + [rule] * bool(rule) + lines[1:]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "lines",
    [
        typed("| {} | {} | {} |", "|---|:-:|--:|"),
        typed("{} | {} | {}", "--- | --- | ---"),
        ["+--+--+", *typed("|{:10}|{:8}|{:>6}|", "+==+==+"), "+--+--+"],
        ["┌──┬──┐", *typed("│ {} │ {} │ {} │", "├──┼──┤"), "└──┴──┘"],
        typed("{:12}{:9}{:>6}"),
        typed("  {:12}{:9}{}", "  ---------   ------   -----"),
        typed("{}   {}   {}"),
        typed("{}\t{}\t{}"),
        typed("{},{},{}"),
        typed('"{}";"{}";{}'),
    ],
    ids=range(10),
)
def test_a_table_however_it_is_typed(lines, line_end):
    text = line_end.join(["Our stock is this.", *lines, "It is counted in May."])
    assert blocks(text, "cell") == [cell for row in ROWS for cell in row]
    assert blocks(text, "paragraph") == ["Our stock is this.", "It is counted in May."]
    assert headings(Document(text))["1400"] == ("Bell", "Stock")


def test_an_empty_cell_does_not_shift_its_neighbours():
    text = "Part      Colour    Stock\nRim       black         7\nBell                 1400\nPad       grey         12"
    assert headings(Document(text))["1400"] == ("Bell", "Stock")


@pytest.mark.parametrize(
    "text",
    [
        "The  tenant  shall pay the rent on the first day of  each month,\n"
        "and  the  landlord shall keep the roof  and walls in good repair.",
        "It is free to use.  You may copy it and give it to anyone at all.\n"
        "It has no warranty.  Nobody is liable for what it does or fails to.",
        "1.    Pay the rent.\n2.    Keep it clean.\n3.    Lock the door.",
        "(a)\tPay the rent.\n(b)\tKeep it clean.",
        "The parties have met and after long talks they agree on the\n"
        "Following points: the rent is due in advance on the first day\nof each month.",
        "Remember this: the ferry leaves from the northern quay, and not from\nOslo as it did.",
        "We met at 10:30 in town.\nSee https://example.org for more.",
        "It cost 1,200 and then 3,400\nor even 5,600 and 7,800\nbut not 9,000 or 1,000",
        "Run ls | wc to count them.\nThen go home.",
        "Note: a single line is prose.",
        "The parties agree as follows:\n\nE=mc2\n\nIt is so.",
        "*  It is given as it is,   *\n*  with no warranty        *\n*  of any kind.            *",
        "| It is given as it is, |\n| with no warranty.     |",
        "We list films.\n\nNorth: A Long Road was released in 1977.",
        "Rent is due in May.  Pay it to Mary\nAnn Lee by cheque.  Do not be late.",
    ],
    ids=range(15),
)
def test_running_text_is_read_as_it_is(text):
    view = view_of(*whole_parts(Document(text)))
    assert view.text == text
    assert view.place_of(0, len(text)) == (0, len(text))


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Owner: Ivo Lang\nPartner:\nPet: cat", ["Owner", "Ivo Lang", "Partner", "Pet", "cat"]),
        ("Owner: ______\nOpens: 09:30", ["Owner", "", "Opens", "09:30"]),
        ("Till: 4     Clerk:    Pia\nTOTAL:12.50", ["Till", "4", "Clerk", "Pia", "TOTAL", "12.50"]),
        ("- **Owner:** Ivo\n- **Pet**: cat", ["Owner", "Ivo", "Pet", "cat"]),
        ("port = 8080\nhost=db.local", ["port", "8080", "host", "db.local"]),
        ("Soup ........ 4.50\nBread ....... 2.00", ["Soup", "4.50", "Bread", "2.00"]),
        ("Seat: 4 Mill Lane\n      Leeds\nPet: cat", ["Seat", "4 Mill Lane\n      Leeds", "Pet", "cat"]),
        ("Net sum  14.00\nAmount to pay  $14.85", ["Net sum", "14.00", "Amount to pay", "$14.85"]),
        ("1. Number: PX-7\n2. Partner:", ["1. Number", "PX-7", "2. Partner", ""]),
        ("Address: 4 Mill Lane\nLeeds LS1\nPet: cat", ["Address", "4 Mill Lane\nLeeds LS1", "Pet", "cat"]),
    ],
    ids=range(10),
)
def test_the_lines_of_a_form(text, fields):
    assert blocks(text, "label", "value") == fields


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("| Field | Value |\n|--|--|\n| Partner | |\n| Kin | Pia |", "Partner, Value: none.\nField: Kin, Value: Pia"),
        ("Name,Phone,City\nAnn,,\nBob,555,Rome", "Name: Ann, Phone: none, City: none.\nName: Bob, the Phone of Bob is"),
        ("Owner: Ivo\nPartner: ____\n\nPia is kin.", "Partner: none."),
        ("Owner: Ivo\nPartner:\n\nPia is kin.", "Partner: none."),
        ("Partner:\nCompany: Lang Ltd", "Partner: none."),
        ("Name,Role,City\nAnn,Cook,Oslo,left\nBob,Clerk,Rome\nCy,Cook,Bern", "Name: Ann, Role: Cook, City: Oslo"),
        ("Region,2022/23,2023/24\nNorth,10,20\nSouth,30,40", "In 2023/24, the South was 40"),
        ("Region,FY 2023,1Q\nNorth,10,20\nSouth,30,40", "the 1Q of South is 40"),
        ("Subtotal   $100\nTax        $8\n------\nTotal      $108", "Tax: $8.\nTotal: $108"),
        ('Name,Place,Age\nAnn,"Oslo, Norway",31\nBob,Rome,45', "Place: Oslo, Norway, the Age of Ann is 31"),
        ("Made by,Ann,\nDate,2024-01-02,\nItem,Qty,Price\nPen,1,4", "the Qty of Pen is 1"),
        ("Name: Ann\nRate: 5%", "Rate: 5% ."),
        (",2030,2029\nIncome,,\nOther,1,2\nCosts,,\nOther,3,4", "In 2029, the Costs Other was 4"),
    ],
    ids=range(13),
)
def test_what_the_model_is_shown(text, shown):
    assert shown in view_of(*whole_parts(Document(text))).text


@pytest.mark.parametrize("code", ["~~~sh\n# ls\n~~~", "~~~\n\n# ls\n```\n~~~", "````\n```\n# ls\n````"])
def test_a_fence_is_closed_by_its_own_mark(code):
    assert blocks(f"Title\n~~~~~\n\n{code}\n\n# Next\nText.", "heading") == ["Title", "Next"]


def test_lines_that_only_look_like_tables_are_looked_at_once():
    assert Document("a|   b\nd||  e\ng|||;h;i\ng||||;h;i\ng|||||;h;i\n" * 1500).blocks  # hours, if it were quadratic


def test_sections_and_items():
    text = "Lease\n=====\n\n## Rent ##\nIt is due.\n\n```\n# a comment\n```\n\n"
    text += "## Term\n\n1. One year\n   or two.\n2. No more."
    assert blocks(text, "heading") == ["Lease", "Rent", "Term"]
    assert blocks(text, "item") == ["1. One year\n   or two.", "2. No more."]
    sections = {text[block.start : block.end]: block.section for block in Document(text).blocks}
    assert (sections["# a comment"], sections["2. No more."]) == (("Lease", "Rent"), ("Lease", "Term"))


def test_headings_over_several_rows_titles_and_groups():
    rows = [["Accounts"], ["", "", "Year to May"], ["", "2031", "2030"], ["Costs:"], ["Fuel", "8", "9"]]
    found = headings(built(grid([*rows, ["Total costs", "18", "19"], ["Profit", "(3)", "$4"]])))
    assert found["8"] == ("Costs:", "Fuel", "Year to May", "2031")
    assert found["$4"] == ("Profit", "Year to May", "2030")


def test_merged_cells_head_all_that_they_span():
    header = [Cell("Depot", 0, 0, rows=2), Cell("Part", 0, 1, rows=2), Cell("Stock", 0, 2, columns=2)]
    body = grid([[], ["", "", "new", "used"], ["", "Bell", "1", "2"], ["", "Rim", "3", "4"], ["Lima", "Pad", "5", "6"]])
    found = headings(built([*header, Cell("Oslo", 2, 0, rows=2), *body]))
    assert (found["4"], found["5"]) == (("Oslo", "Rim", "Stock", "used"), ("Lima", "Pad", "Stock", "new"))


def test_a_row_is_named_by_its_words_though_numbers_and_dates_come_first():
    rows = [["No", "Day", "Buyer", "Sum"], ["1", "2030-01-02", "Ivo", "70"], ["2", "2030-01-05", "Pia", "85"]]
    assert "Pia" in headings(built(grid(rows)))["85"]


def test_two_columns_of_words_are_labels_and_values():
    assert headings(built(grid([["Owner", "Ivo"], ["Town", "Lima"]]))) == {
        "Owner": (),
        "Ivo": ("Owner",),
        "Town": (),
        "Lima": ("Town",),
    }


def test_a_built_document_finds_typed_fields_and_keeps_its_pages():
    builder = Builder()
    second, third = Box(2, 0, 0, 9, 9), Box(3, 0, 0, 9, 9)
    builder.heading(placed("Form", second))
    builder.paragraph(placed("Owner: Ivo", second))
    builder.paragraph(placed("It runs", second) + placed(" on.", third))
    builder.paragraph(placed("A footnote.", second), "note")
    document = document_of(builder)
    [whole] = whole_parts(document)
    assert [block.kind for block in document.blocks] == ["heading", "label", "value", "paragraph", "note"]
    assert [whole.page_at(document.text.index(word)) for word in ("Ivo", "on.", "footnote")] == [2, 3, 2]


PIECES = [
    "| a | 1 |\n",
    "b | 2\n",
    "Key: value\n",
    "Blank:\n",
    "x   3   y\n",
    "# Title\n",
    "\n",
    "\r\n",
    "It ends. " * 40,
]
PIECES += ["---\n", "a,1,b\n", "\tc\t4\n", "- item\n", "```\n", "   more\n", "A: 1   B:\n", "|\n", " "]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_blocks_are_in_order_and_every_word_can_be_quoted_once(text):
    document = Document(text)
    edges = [edge for block in document.blocks for edge in (block.start, block.end)]
    assert edges == sorted(edges)
    passages = list(cut_passages(document))
    for parts in (passages, whole_parts(document)):
        quoted = []
        for view in map(view_of, parts):
            for start, end, origin in zip(view.starts, view.ends, view.origins, strict=True):
                assert text.startswith(view.text[start:end], origin)
                quoted += range(origin, origin + end - start)
        assert quoted == sorted(set(quoted))
        assert {place for place, character in enumerate(text) if character.isalnum()} <= set(quoted)
    assert list(joined(passages)) in ([], whole_parts(document))
