import csv
import io
import re
import struct
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from ole_files import END, ole_file
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from rasor import RasorError, RasorWarning, read_document
from rasor._data.questions import read_questions
from rasor._document.read import extract
from rasor._formats.file import File

PRICES = [["Item", "Price", "Stock"], ["Bolt", 3, 40], ["Nut", 2, 70]]


def cells(document):
    """By address: the text, and the row's and the column's headings."""
    return {
        block.cell: (document.text[block.start : block.end], *block.row_headings, *block.column_headings)
        for block in document.blocks
        if block.cell and block.kind != "note"
    }


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book):
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def read(book, name="a.xlsx", **options):
    return extract(File(book if isinstance(book, bytes) else saved(book), name, **options))


def ods(tables, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>",
        )
    return stream.getvalue()


def ods_row(*texts, row="", cell=""):
    filled = "".join(f"<table:table-cell {cell}><text:p>{text}</text:p></table:table-cell>" for text in texts)
    return f"<table:table-row {row}>{filled}</table:table-row>"


def test_xlsx_cells_are_as_shown_with_their_sheet_and_notes():
    raised = CellRichText("$450", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    book = book_of([["Loan", "Rate", "Due", "Fee"], ["Home", 0.05, date(2030, 3, 4), raised]])
    sheet = book.active
    sheet.title, sheet["B2"].number_format, sheet["C2"].number_format = "Loans", "0%", "d mmmm yyyy"
    sheet["B2"].comment = Comment("Fixed for five years", "")
    document = read(book)
    assert document.text.split("\n\n") == [
        "Loans",
        "Loan | Rate | Due | Fee\nHome | 5% | 4 March 2030 | $450[2]",
        "Fixed for five years",
    ]
    assert cells(document)["C2"] == ("4 March 2030", "Home", "Due")
    assert {(block.sheet, block.section) for block in document.blocks} == {("Loans", ("Loans",))}
    assert (document.blocks[-1].kind, document.blocks[-1].cell) == ("note", "B2")


def test_merged_cells_head_all_that_they_span():
    book = book_of([["Area", "Shop", 2030], [None, None, "Q1", "Q2"], ["North", "Oslo", 1, 2], [None, "Bodø", 3, 4]])
    for merged in ("A1:A2", "B1:B2", "C1:D1", "A3:A4"):
        book.active.merge_cells(merged)
    assert cells(read(book))["D4"] == ("4", "North", "Bodø", "2030", "Q2")


@pytest.mark.parametrize(
    ("rows", "address", "expected"),
    [
        ([*PRICES, [], ["Screw", 5, 90]], "B5", ("5", "Screw", "Price")),
        ([PRICES[0], [], PRICES[1], [], PRICES[2]], "C5", ("70", "Nut", "Stock")),
        ([*PRICES, [], ["Wood"], ["Peg", 5, 90]], "B6", ("5", "Wood", "Peg", "Price")),
        ([*PRICES, [], ["Screw", "n/a", "-"], ["Peg", 5, 90]], "B6", ("5", "Peg", "Price")),
        ([*PRICES, [], ["Shop", "Staff", "Area"], ["Oslo", 5, 90]], "B6", ("5", "Oslo", "Staff")),
        ([*PRICES, [], ["Tax", "5%"], ["Discount", "2%"]], "B5", ("5%", "Tax")),
        ([["Account", "Main"], ["Year", 2030], *PRICES], "B4", ("3", "Bolt", "Price")),
        ([[*PRICES[0], None, "Shop", "Staff"], [*PRICES[1], None, "Oslo", 5], PRICES[2]], "F2", ("5", "Oslo", "Staff")),
        (
            [["Item", "Q1", None, "Q2", "Q3"], ["Bolt", 1, None, 2, 3], ["Nut", 4, None, 5, 6]],
            "E2",
            ("3", "Bolt", "Q3"),
        ),
        (
            [["Item", "Shop", None, "Due", "Fee"], *[["Bolt", "Oslo", None, "2030-03-04", 3]] * 3],
            "E2",
            ("3", "Bolt", "Fee"),
        ),
    ],
    ids=range(10),
)
def test_a_cell_has_the_headings_of_its_own_table(rows, address, expected):
    assert cells(read(book_of(rows)))[address] == expected


def test_titles_are_sections_and_bold_rows_are_headers():
    book = book_of([["Stock"], *PRICES, [], ["Staff"], ["Name", "City"], ["Mara", "Oslo"], ["Ada", "Bergen"]])
    for cell in (*book.active[2], *book.active[7]):
        cell.font = Font(bold=True)
    document = read(book)
    assert cells(document)["B9"] == ("Bergen", "Ada", "City")
    sections = {block.cell: block.section for block in document.blocks}
    assert (sections["B3"], sections["B9"]) == (("Stock",), ("Staff",))


def test_a_range_that_is_formatted_as_a_table_has_a_header():
    book = book_of([["Name", "City"], ["Mara", "Oslo"], ["Ada", "Bergen"]])
    book.active.add_table(Table(displayName="Staff", ref="A1:B3"))
    assert cells(read(book))["B3"] == ("Bergen", "Ada", "City")


def test_what_is_hidden_or_was_never_computed_is_left_out_and_named():
    book = book_of([*PRICES, ["Total", "=SUM(B2:B3)"]])
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["C"].hidden = True
    book.create_sheet("Costs").append(["Secret"])
    book["Costs"].sheet_state = "hidden"
    warnings = []
    assert read(book, warn=warnings.append).text == "Item | Price\nNut | 2\nTotal"
    assert re.search("hidden.*rows or columns in sheet Sheet, sheet Costs", warnings[0])
    assert re.search("no stored value.*Sheet!B4", warnings[1])


def test_far_cells_cost_nothing_and_repeated_texts_are_counted():
    book = book_of([["x" * 30_000]])
    book.active["XFD1048576"] = "end"
    assert cells(read(book))["XFD1048576"] == ("end",)
    repeated = ods_row("x" * 1000, row='table:number-rows-repeated="5000"')
    with pytest.raises(RasorError, match="unpacks to more than 1 MiB"):
        read(ods(f"<table:table>{repeated}</table:table>"), "a.ods", limit=2**20)
    filled = ods_row("x", row='table:number-rows-repeated="1000000"', cell='table:number-columns-repeated="999"')
    with pytest.raises(RasorError, match="more than 2,000,000 filled cells"):
        read(ods(f"<table:table>{filled}</table:table>"), "a.ods")


def test_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Loans")
    for column, name in enumerate(["Loan", "Amount", "Due", "Area"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 0, 0, "Home")
    sheet.write(2, 1, -1200, xlwt.easyxf(num_format_str="#,##0;(#,##0)"))
    sheet.write(2, 2, date(2030, 3, 4), xlwt.easyxf(num_format_str="d mmm yyyy"))
    sheet.write_rich_text(2, 3, ["10", ("6", xlwt.easyfont("escapement superscript"))])
    sheet.write(3, 0, "Secret")
    sheet.row(3).hidden = True
    with pytest.warns(RasorWarning, match="hidden"):
        document = read(book, "a.xls")
    assert document.text == "Loans\n\nLoan | Amount | Due | Area\nHome\n(1,200) | 4 Mar 2030 | 10⁶"
    assert cells(document)["B3"] == ("(1,200)", "Home", "Amount")


def test_an_xls_file_whose_sectors_form_a_loop_is_refused():
    content = ole_file({"Workbook": b"\x09\x08" + bytes(126)})
    chain = content.index(struct.pack("<2I", 1, END), 1024)  # that of the stream's two small sectors
    with pytest.raises(RasorError, match="damaged"):
        read(content[:chain] + struct.pack("<2I", 1, 0) + content[chain + 8 :], "a.xls")


@pytest.mark.parametrize(
    ("value", "code", "stored"),
    [
        (1850.49, "$#,##0", "1850.49"),
        (1850000, "#,##0,", "1850000"),
        (0.1 + 0.2, "0.0", "0.3"),
        (0.0525, "0%", "0.0525"),
        (date(2031, 4, 1), "d/m/yy", "2031-04-01"),
        (datetime(2031, 4, 1, 9, 30), "d mmm", "2031-04-01T09:30:00"),
        (0.5, "h:mm", None),
        ("0042", "@", None),
        (True, "General", None),
    ],
)
def test_a_cell_keeps_the_value_behind_its_text(value, code, stored):
    book = book_of([["Name", "Value"], ["Rent", value]])
    book.active["B2"].number_format = code
    sheet = (old := xlwt.Workbook()).add_sheet("Old")
    old.dates_1904 = True
    for row, column, content in [(0, 0, "Name"), (0, 1, "Value"), (1, 0, "Rent"), (1, 1, value)]:
        sheet.write(row, column, content, xlwt.easyxf(num_format_str=code))
    old.save(stream := io.BytesIO())
    for document in (read(book), read(stream.getvalue(), "a.xls")):
        assert document.blocks[-1].stored == stored


def test_an_ods_cell_keeps_the_value_behind_its_text():
    rows = ods_row("$1,850", cell='office:value-type="currency" office:value="1850.49"')
    rows += ods_row("1/4/31", cell='office:value-type="date" office:date-value="2031-04-01"')
    rows = rows.replace(
        "<table:table-row >", "<table:table-row><table:table-cell><text:p>Due</text:p></table:table-cell>"
    )
    document = read(ods(f"<table:table>{rows}</table:table>"), "a.ods")
    assert [block.stored for block in document.blocks if block.stored] == ["1850.49", "2031-04-01"]


def test_ods():
    empty = '<table:table-cell table:number-columns-repeated="16384"/>'
    rows = [
        ods_row("Item", "Price", "Stock"),
        ods_row("Secret", row='table:visibility="collapse"'),
        f'<table:table-row table:number-rows-repeated="1000000">{empty}</table:table-row>',
        ods_row("Hex<text:s/>bolt", '$3<text:span text:style-name="up">1</text:span>', "40"),
    ]
    styles = (
        '<style:style style:name="up" style:family="text"><style:text-properties style:text-position="super 58%"/>'
        "</style:style>"
        '<style:style style:name="off"><style:table-properties table:display="false"/></style:style>'
    )
    hidden = f'<table:table table:name="Costs" table:style-name="off">{ods_row("Secret")}</table:table>'
    with pytest.warns(RasorWarning, match="sheet Stock, sheet Costs"):
        document = read(ods(f'<table:table table:name="Stock">{"".join(rows)}</table:table>{hidden}', styles), "a.ods")
    assert "Secret" not in document.text
    assert cells(document)["B1000003"] == ("$3[1]", "Hex bolt", "Price")


@pytest.mark.parametrize(
    "content",
    [b"Item\tPrice\nBolt\t3\n", b"<table><tr><th>Item<th>Price<tr><td>Bolt<td>3", book_of([r[:2] for r in PRICES[:2]])],
    ids=["text", "html", "xlsx"],
)
def test_other_tables_under_the_name_xls(content):
    last = read(content, "a.xls").blocks[-1]
    assert (last.row_headings, last.column_headings) == (("Bolt",), ("Price",))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", book_of([]), "is empty"),
        ("a.xlsx", book_of([["=1+1"]]), "save it again"),
        ("a.xlsx", b"PK cut", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0 cut", "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ],
    ids=range(5),
)
def test_a_bad_workbook_is_named_with_the_cause(name, content, cause):
    with pytest.raises(RasorError, match=f"{name} .*{cause}"):
        read(content, name)


def test_questions_in_a_workbook(tmp_path):
    book_of([["Review"], ["id", "Question"], [1, "Who?"], [], [2, "When?"]]).save(tmp_path / "q.xlsx")
    assert read_questions(tmp_path / "q.xlsx") == ["Who?", "When?"]
    book_of([[1, "Who?"]]).save(tmp_path / "q.xlsx")
    with pytest.raises(RasorError, match="several columns"):
        read_questions(tmp_path / "q.xlsx")


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Name,City\nMara,Oslo\nAda,Bergen\n", "B3"),
        ('\ufeff"Name";"City"\r\n"Mara";"Oslo, Norway"\r\n;\r\n"Ada";"Bergen"', "B4"),
        ("sep=|\nName|City\nMara|Oslo; a; b\nAda|Bergen\n", "B3"),
        ("Staff, by city\n\nName\tCity\rMara\tOslo\rAda\tBergen\r", "B5"),
        ('Name, City\n"Mara\n""M""", Oslo\nAda, "Bergen"\n', "B3"),
        ('Name,City\n"Mara,Oslo\nAda,Bergen\n', "B3"),
        ("Staff list,\nName,City\nMara,Oslo\nAda,Bergen\n,\nChecked in May.,\n", "B4"),
    ],
    ids=range(7),
)
def test_csv_as_people_save_it(tmp_path, text, address):
    (tmp_path / "a.csv").write_bytes(text.encode())
    document = read_document(tmp_path / "a.csv")
    assert document.text == text.removeprefix("\ufeff")
    assert cells(document)[address] == ("Bergen", "Ada", "City")


@pytest.mark.parametrize("text", ["Bolt;1,50\nNut;2,50", "Bolt,2030-01-01\nNut,2030-01-02", "Size:,big\nNut,steel"])
def test_a_first_row_of_values_is_no_header(text):
    assert cells(read(text.encode(), "a.csv"))["B2"][1:] == ("Nut",)


def test_a_csv_file_of_one_column_keeps_its_commas():
    assert cells(read(b"Note\nLate, again\nPaid\nLost", "a.csv"))["A2"][0] == "Late, again"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.lists(st.text('ab1 ,;"\n', max_size=5), min_size=3, max_size=3), max_size=5), st.sampled_from(",;\t")
)
def test_csv_cells_are_those_that_the_csv_module_wrote(rows, separator):
    rows = [["x", "y", "z"], *rows]
    csv.writer(stream := io.StringIO(), delimiter=separator).writerows(rows)
    found = cells(read(f"sep={separator}\n{stream.getvalue()}".encode(), "a.csv"))
    assert {address: cell[0].replace('""', '"') for address, cell in found.items()} == {
        f"{letter}{number}": text.strip()
        for number, row in enumerate(rows, 1)
        for letter, text in zip("ABC", row, strict=True)
        if text.strip()
    }


def test_the_zero_that_stands_in_for_a_formula_s_value_is_left_out():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [4, 0, "=A1+B1"])
        sheet.write_formula("D1", "=A1*2", value=8)
    with pytest.warns(RasorWarning, match=r"Sheet1!C1\)"):
        assert read(stream.getvalue()).text == "4 | 0 | 8"


@pytest.mark.parametrize("stand_in", [None, bytes(8) + b"\2\0"], ids=["empty", "zero"])
def test_xls_formulas_that_were_never_calculated(stand_in):
    book = xlwt.Workbook()
    book.add_sheet("Sheet1").write(0, 0, 4)
    book.add_sheet("Sheet2").write(2, 1, xlwt.Formula("Sheet1!A1*2"))
    content, empty = saved(book), b"\3\0\0\0\0\0\xff\xff\0\0"
    assert content.count(empty) == 1
    with pytest.warns(RasorWarning, match=r"\(Sheet2!B3\)"):
        assert read(content.replace(empty, stand_in or empty), "a.xls").text == "4"


def test_ods_cells_that_do_not_show_their_value():
    cell = '<table:table-cell office:value-type="float" {}</table:table-cell>'
    row = cell.format('office:value="1234567"><text:p>###</text:p>') + cell.format(
        'office:value="0" table:formula="A1">'
    )
    with pytest.warns(RasorWarning, match="B1"):
        document = read(ods(f"<table:table><table:table-row>{row}</table:table-row></table:table>"), "a.ods")
    assert [(document.text, block.stored) for block in document.blocks] == [("1234567", "1234567")]
