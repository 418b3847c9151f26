"""Checked documents: reading their table, copying their cells, learning from them, and updating the table in place."""

import os
import re
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter
from document_files import write_text
from openpyxl.comments import Comment
from saved_tables import edit_rows, save_rows, table_rows, xlsx_rows

from rasor import Document, RasorError, RasorWarning, Reader, extract
from rasor._document import read

# No question says which of a slip's two codes and two amounts is wanted. Only examples can.
FIELDS = {"code": "What is the code?", "fee": {"question": "What is the fee?", "type": "money"}}
TOML = 'code = "What is the code?"\nfee = { question = "What is the fee?", type = "money" }\n'
FORMATS = ["t.csv", "t.xlsx", "t.jsonl", "t.parquet"]


def slip(number):
    lines = [
        f"Code: AB{number + 10}",
        f"Berth: KX{number + 50}",
        f"Fee: ${number + 100}.00",
        f"Dues: ${number + 700}.50",
    ]
    return "\n".join(["Harbour slip", *lines, f"Left on: {number + 1} May 2031"])


def truth(number):
    return {"code": f"KX{number + 50}", "fee": number + 700.5}


def number_of(row):
    return int(Path(row["source"]).stem)


def ledger(numbers=range(5), source="in/{}.txt"):
    return [{"source": source.format(number), **truth(number)} for number in numbers]


def values(row):
    return {"code": row["code"], "fee": float(row["fee"])}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_text(Path("fields.toml"), TOML)
    for number in range(8):
        write_text(Path("in", f"{number}.txt"), slip(number))


@pytest.fixture
def run(rasor):
    return lambda out, *flags: rasor("extract", "fields.toml", "in", "--out", out, *flags)


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.mark.parametrize("table", FORMATS)
def test_the_loop_learns_and_loses_nothing_that_was_typed(run, table):
    def corrections(row):
        number = number_of(row)
        if number < 5:
            return truth(number) | {"checked": "x", "note": f"paid {number}"}
        return {5: {"code": "my guess"}, 6: {"fee": None, "note": "ask Ivo"}}.get(number, {})

    run(table)
    assert not any(values(row) == truth(number_of(row)) for row in table_rows(table))
    edit_rows(table, corrections)
    assert run(table).refused(f"--examples {table}")
    Path("in/1.txt").rename("1.txt")
    write_text(Path("in/8.txt"), slip(8))
    for _ in range(2):
        outcome = run(table, "--examples", table)
        rows = table_rows(table)
        assert [number_of(row) for row in rows] == list(range(9))
        assert all(values(rows[number]) == truth(number) for number in (0, 1, 2, 3, 4, 7, 8))
        assert [row["checked"] or "" for row in rows] == ["x"] * 5 + [""] * 4
        assert [rows[number]["note"] for number in (1, 6)] == ["paid 1", "ask Ivo"]
        assert (values(rows[5]), rows[6]["code"], rows[6]["fee"] or None) == (
            truth(5) | {"code": "my guess"},
            "KX56",
            None,
        )
        assert "code: typed in" in rows[5]["check"]
        assert (rows[0]["fee_quote"], rows[0]["check"] or "") == ("$700.50", "")
        assert re.search(r"fee +4 of 4 \(90% interval 47% to 100%\); 0 without", outcome.err)
        assert "cannot find in" in outcome.err
        assert [number for number, row in enumerate(rows) if "not found" in (row["check"] or "")] == [1]
    assert run(table).refused("was edited")
    assert run(Path(table).rename(f"renamed-{table}")).refused("add --examples renamed")


def test_a_table_that_was_saved_with_decimal_commas_keeps_them(run):
    run("t.csv")
    rows = [row | (truth(n) | {"checked": "x"} if n < 4 else {}) for n, row in enumerate(table_rows("t.csv"))]
    lines = [";".join(re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", str(each)) for each in row.values()) for row in rows]
    Path("t.csv").write_text("\n".join([";".join(rows[0]), *lines]))
    for _ in range(2):
        assert run("t.csv", "--examples", "t.csv").status == 0
        assert Path("t.csv").read_text().splitlines()[-1].startswith(f"{Path('in/7.txt')};KX57;707,50;;")


def test_a_workbook_keeps_its_other_sheets_formulas_comments_and_totals(run):
    run("t.xlsx")
    rows = xlsx_rows(book := openpyxl.load_workbook("t.xlsx"))
    for number, row in enumerate(rows[:4]):
        row["code"].value, row["fee"].value, row["checked"].value = *truth(number).values(), True
    rows[6]["fee"].comment = Comment("Is this gross?", "me")
    book.active["C12"], book.active["Z1"], book.active["Z2"] = "=SUM(C2:C9)", "double", "=C2*2"
    book.create_sheet("notes")["A1"] = "Ring the harbour"
    book.save("t.xlsx")
    assert run("t.xlsx", "--examples", "t.xlsx").status == 0
    book = openpyxl.load_workbook("t.xlsx")
    sheet = book["fields"]
    assert (sheet["C12"].value, sheet["Z2"].value, book["notes"]["A1"].value) == (
        "=SUM(C2:C9)",
        "=C2*2",
        "Ring the harbour",
    )
    assert (sheet["C8"].value, sheet["C8"].comment.text) == (706.5, "Is this gross?")


@pytest.mark.filterwarnings("ignore:Sparkline")
def test_a_workbook_keeps_its_charts_shapes_sparklines_and_the_formulas_of_checked_cells(run):
    run("first.xlsx")
    rows = list(openpyxl.load_workbook("first.xlsx").active.values)
    with xlsxwriter.Workbook("t.xlsx") as book:  # it writes what Excel does
        sheet, summary = book.add_worksheet("fields"), book.add_worksheet("summary")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        for number in range(4):
            sheet.write_formula(number + 1, 2, f"={number}+700.5", value=number + 700.5)
            sheet.write_formula(number + 1, rows[0].index("checked"), '=IF(1,"fee","")', value="fee")
        summary.write_formula("A1", "=SUM(fields!C2:C9)", value=1)
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "=fields!$C$2:$C$9", "fill": {"color": "red"}})
        summary.insert_chart("C1", chart)
        sheet.insert_textbox("B12", "Ask Ivo about May")
        sheet.add_sparkline("C11", {"range": "C2:C9"})
    before = ZipFile(BytesIO(Path("t.xlsx").read_bytes()))
    write_text(Path("fields.toml"), TOML + '[items.rows]\namount = { question = "How much?", type = "money" }')
    for _ in range(2):
        assert run("t.xlsx", "--examples", "t.xlsx").status == 0
    after = ZipFile(BytesIO(Path("t.xlsx").read_bytes()))
    drawn = [name for name in before.namelist() if name.startswith(("xl/charts", "xl/drawings"))]
    assert len(drawn) >= 3 and all(after.read(name) == before.read(name) for name in drawn)
    assert all(part in after.read("xl/worksheets/sheet1.xml") for part in (b"sparklineGroup", b"<drawing "))
    assert len(set(after.namelist())) == len(after.namelist())
    book, results = openpyxl.load_workbook("t.xlsx"), openpyxl.load_workbook("t.xlsx", data_only=True)
    assert book.sheetnames == ["fields", "summary", "items"]
    assert (book["fields"]["C2"].value, results["fields"]["C2"].value) == ("=0+700.5", 700.5)
    assert (results["fields"]["C9"].value, results["summary"]["A1"].value) == (707.5, None)
    assert [path.name for path in Path().glob(".t.*")] == [".t.xlsx.finished"]


def test_a_mark_never_vouches_for_a_field_that_nobody_checked(run):
    write_text(Path("fields.toml"), TOML + 'left = { question = "When did it leave?", type = "date" }')
    run("t.csv", "--examples", save_rows("ledger.csv", ledger()))
    assert [row["checked"] for row in table_rows("t.csv")] == ["only code; fee"] * 5 + [""] * 3
    edit_rows("t.csv", lambda row: {"checked": "x"} if number_of(row) == 0 else {})
    write_text(Path("fields.toml"), Path("fields.toml").read_text() + '\nkind = "What is this?"')
    said = run("t.csv", "--examples", "t.csv").err
    assert [row["checked"] for row in table_rows("t.csv")[:2]] == ["only code; fee; left", "only code; fee"]
    assert re.search(r"left +\d of 1 .*\n +kind +no checked cell", said)
    write_text(Path("fields.toml"), TOML + 'port = "Which port?"')
    run("t.csv", "--examples", "t.csv")
    assert table_rows("t.csv")[0]["checked"] == "only code; fee; left"


def test_a_ledger_as_a_spreadsheet_saves_it_is_copied_and_learned_from(run):
    lines = [f'C:\\scans\\{n}.TXT;Ivo;kx{n + 50};"{n + 700},50 €"' for n in range(5)]
    text = "\r\n".join(["Harbour dues 2031", "", "Source;Clerk;CODE;Fee", *lines, ";;;3512,50"])
    Path("ledger.csv").write_bytes(text.encode("cp1252"))
    assert run("t.csv", "--examples", "ledger.csv").status == 0
    rows = table_rows("t.csv")
    assert [rows[0][name] for name in ("code", "code_quote", "fee", "checked")] == ["kx50", "KX50", "700.50", "yes"]
    assert (values(rows[7]), rows[7]["checked"], "Clerk" in rows[0]) == (truth(7), "", False)
    assert run("ledger.csv", "--examples", "ledger.csv").refused("rasor did not write")
    Path("garbled.csv").write_text(Path("t.csv").read_text("latin-1"), "utf-8")
    assert run("u.csv", "--examples", "garbled.csv").refused("wrong encoding")


def test_examples_need_not_be_among_the_documents_and_the_report_is_there_in_python(reader):
    Path("books").mkdir()
    table = save_rows("books/ledger.xlsx", ledger(source="../in/{}.txt"))
    records = extract(FIELDS, [Document(slip(20), id="new")], reader, examples=table)
    [record] = records
    assert (record["code"].text, record["fee"].value, record.checked) == ("KX70", Decimal("720.50"), ())
    fee = records.report.accuracy["fee"]
    assert (fee.checked, fee.right, fee.right_untaught, fee.high) == (5, 5, 0, 1)
    assert fee.low == pytest.approx(0.05 ** (1 / 5))
    assert extract(FIELDS, [], reader).report is None


def test_a_layout_that_no_example_covers_is_to_be_checked_next(reader):
    odd = Document("Dear Ann, the mooring costs $12 or $15 this year. Quote Z9 or Y4 when you pay.", id="odd")
    records = extract(FIELDS, ["in", odd], reader, examples=ledger())
    assert len(list(records)) == 9
    assert next(iter(records.report.check_next)) == "odd"
    assert "0.txt" not in str(records.report)


def test_an_unstated_value_is_named_and_kept_and_an_empty_cell_is_learned(reader):
    rows = [row | {"code": "n/a" if row["source"] == "in/1.txt" else None} for row in ledger()]
    rows[2]["fee"] = "9,999"
    with pytest.warns(RasorWarning, match=r'row 3: .*2\.txt does not state the fee "9999"'):
        records = list(extract(FIELDS, "in", reader, examples=rows))
    assert (records[2]["fee"].value, "does not state" in records[2].check["fee"]) == (9999, True)
    assert (records[1]["code"].value, records[1].check, records[7]["code"]) == ("n/a", {}, None)


def test_what_a_spreadsheet_made_of_a_typed_value_is_found(reader):
    write_text(Path("a.txt"), "Permit 00417 of 4 March 2031 bears a rate of 7%, and ends on 03/04/2032.")
    book = openpyxl.Workbook()
    book.active.append(["source", "permit", "day", "rate", "ends"])
    book.active.append(["a.txt", 417, datetime(2031, 3, 4), 0.07, datetime(2032, 4, 3)])
    book.active["D2"].number_format = "0%"
    book.save("t.xlsx")
    fields = {"permit": "Which permit?", "day": "Of which day?"}
    fields |= {"rate": {"question": "What rate?", "type": "percent"}, "ends": {"question": "When?", "type": "date"}}
    [record] = extract(fields, "a.txt", reader, examples="t.xlsx")
    assert [each.text for each in record.values()] == ["00417", "4 March 2031", "7%", "03/04/2032"]
    assert (record["rate"].value, record["ends"].value, record.check) == (7, date(2032, 4, 3), {})


def test_a_date_or_an_amount_that_lost_its_format_is_still_read(reader):
    write_text(Path("a.txt"), "On 25 March 2031 the fee was $1,850.50.")
    write_text(
        Path("f.toml"), 'day\xa0= { question = "When?", type = "date" }\rfee = { question = "Fee?", type = "money" }'
    )
    [record] = extract("f.toml", "a.txt", reader, examples=[{"source": "a.txt", "day": "47932", "fee": "1.8505E+03"}])
    assert ([each.text for each in record.values()], record.check) == (["25 March 2031", "$1,850.50"], {})


def test_a_list_is_copied_and_measured(reader):
    text = Document("The people who have keys are Tom Reed, Ann Holt and Ivo Marsh.")
    fields = {"keys": {"question": "Which people have keys?", "many": True}}
    for typed, right in [("Tom Reed\nAnn Holt\nIvo Marsh", 1), ("Ann Holt", 0)]:
        records = extract(fields, [text], reader, examples=[{"source": text, "keys": typed}])
        assert [each.text for each in next(records)["keys"]] == typed.splitlines()
        assert records.report.accuracy["keys"].right == right


def test_max_error_flags_everything_until_it_is_proved(run):
    examples = save_rows("ledger.csv", ledger())
    assert re.search(
        r"fee +all flagged; check about \d+ more", run("t.csv", "--examples", examples, "--max-error", "0.05").err
    )
    assert [row["check"].count("do not yet prove") for row in table_rows("t.csv")] == [0] * 5 + [2] * 3
    # Five right out of five is under 10% likely if half are wrong.
    assert "flagged under a score" in run("t.csv", "--examples", examples, "--max-error", "0.5").err
    assert run("t.csv", "--max-error", "0.05").refused("examples")
    assert run("t.csv", "--examples", examples, "--max-error", "5").refused("--max-error")


def test_an_interrupted_run_goes_on_only_with_the_same_examples(run, monkeypatch):
    write_text(Path("in/9.txt"), slip(9))
    read_content = read.read_content

    def stopping(path, encoding):
        if path.name == "9.txt":
            raise KeyboardInterrupt
        return read_content(path, encoding)

    for rows, goes_on in [(ledger(), True), (ledger(range(4)), False)]:
        Path("t.csv").unlink(missing_ok=True)  # or the finished run would leave nothing to interrupt
        with monkeypatch.context() as patch:
            patch.setattr(read, "read_content", stopping)
            assert run("t.csv", "--examples", save_rows("ledger.csv", ledger())).status == 130
        assert ("going on after the 8" in run("t.csv", "--examples", save_rows("ledger.csv", rows)).err) == goes_on
        assert values(table_rows("t.csv")[7]) == truth(7)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"file": "in/0.txt", "fee": 1}], "no column named source"),
        ([{"source": "in/0.txt", "price": 1}], "no column for any of the fields"),
        ([{"source": "in/0.txt", "fee": 1, "checked": ""}], "no row of .* is marked"),
        ([{"source": "in/0.txt", "fee": 1, "checked": "not yet"}], 'line 2: its column checked holds "not yet"'),
        ([{"source": "gone.txt", "fee": 1}], "cannot find gone.txt"),
        ([{"source": "0.txt", "fee": 1}], "0.txt may be .* or "),
        ([{"source": "in/0.txt", "fee": 1}, {"source": "./in/0.txt", "fee": 2}], "line 3 gives another fee"),
    ],
)
def test_a_mistaken_table_is_refused_with_its_cause(reader, rows, cause):
    write_text(Path("in/old/0.txt"), slip(30))
    with pytest.raises(RasorError, match=cause):
        extract(FIELDS, "in", reader, examples=save_rows("t.csv", rows))


def test_a_missing_file_does_not_take_the_document_of_another_row(reader):
    rows = [*ledger(range(2)), {"source": "gone/1.txt", "code": "Q1", "fee": 5}]
    with pytest.warns(RasorWarning, match="cannot find gone/1.txt"):
        assert list(extract(FIELDS, "in", reader, examples=rows))[1]["code"].text == "KX51"


def test_a_workbook_may_be_tidied_and_written_in(run):
    run("t.xlsx")
    rows = xlsx_rows(book := openpyxl.load_workbook("t.xlsx"))
    for number, row in enumerate(rows[:4]):
        row["code"].value, row["checked"].value = truth(number)["code"], "x"
    rows[4]["check"].value, book.active["C1"] = "Ivo: paid; see mail", "Fee (USD)"
    book.active.merge_cells("D8:D9")
    book.save("t.xlsx")
    for _ in range(2):
        assert run("t.xlsx", "--examples", "t.xlsx").status == 0
        rows = table_rows("t.xlsx")
        assert (rows[4]["check"], rows[4]["Fee (USD)"], rows[4]["fee"]) == ("Ivo: paid; see mail", 104, 104)
    (book := openpyxl.load_workbook("t.xlsx")).active["AA1"] = "Error"
    book.save("t.xlsx")
    assert 'two columns named "error"' in run("t.xlsx", "--examples", "t.xlsx").err


@pytest.mark.parametrize("type_name", ["text", "id"])
@pytest.mark.parametrize(
    ("printed", "saved"),
    [("00417", "417"), ("4006381333931", "4,00638E+12"), ("12345678901234567", "1.23456789012346E+16"), ("417", "417")],
)
def test_an_identifier_that_a_spreadsheet_took_for_a_number_is_found(reader, type_name, printed, saved):
    slip = Document(f"Code: {printed}\nBerth: 41")
    fields = {"code": {"question": "What is the code?", "type": type_name}}
    [record] = extract(fields, [slip], reader, examples=[{"source": slip, "code": saved}])
    assert (record["code"].value, record.check) == (printed, {})


def test_a_sheet_that_a_full_disk_cut_short_replaces_nothing(run, monkeypatch):
    run("t.xlsx")
    edit_rows("t.xlsx", lambda row: {"checked": "x"})
    before, pack = Path("t.xlsx").read_bytes(), ZipFile.write
    monkeypatch.setattr(ZipFile, "write", lambda self, sheet, name: os.truncate(sheet, 900) or pack(self, sheet, name))
    for flags in (["--force"], ["--examples", "t.xlsx"]):
        assert "cannot write t.xlsx: No space" in run("t.xlsx", *flags).err
        assert Path("t.xlsx").read_bytes() == before
