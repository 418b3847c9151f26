"""`rasor extract`: its four formats, going on after an interruption, and a corrected table as labelled data."""

import csv
import json
import os
import pickle
import sys
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from document_files import write_text
from pyarrow import parquet
from saved_tables import edit_rows, save_rows, table_rows, xlsx_rows

from rasor import Answer, RasorError, RasorWarning, Record
from rasor._data.labelled import read_examples
from rasor._document import read
from rasor._fields.fields import read_fields
from rasor._fields.journal import journal_path
from rasor._fields.schema import Schema
from rasor._fields.tables.writers import writer_for

FIELDS = """
tenant = "Who is the tenant?"
rent = { question = "What is the rent?", type = "money" }
ends = { question = "When does the lease end?", type = "date" }
keys = { question = "Which people have keys?", many = true }
"""
LEASES = {
    "a.txt": "The tenant is Mara Keane. The rent is $1,850. The deposit is $2,000. The lease began on 1 May 2029. "
    "The lease ends on 31 March 2030. The people who have keys are Tom Reed, Ann Holt and Ivo Marsh.",
    "b.txt": "The tenant is Omar Diaz. The lease ends on 03/04/2030.",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    write_text(Path("fields.toml"), FIELDS)
    for name, text in LEASES.items():
        write_text(Path("in", name), text)
    Path("in", "c.pdf").write_bytes(b"%PDF-1.4 damaged")


@pytest.fixture
def run(rasor):
    return lambda out, *flags: rasor("extract", "fields.toml", "in", "--out", out, *flags)


def mark_all(path):
    edit_rows(path, lambda row: {"checked": "x"})


def labels(path):
    with pytest.warns(RasorWarning, match="c.pdf is left out"):
        examples = read_examples(path)
    assert all(each.context.startswith(span.text, span.start) for each in examples for span in each.references)
    return {Path(each.id).name: [span.text for span in each.references] for each in examples}


def test_csv_has_a_value_a_quote_a_score_and_a_place_for_each_field(run):
    outcome = run("t.csv")
    assert (outcome.status, outcome.out) == (0, "")
    assert "wrote 3 rows" in outcome.err
    a, b, c = table_rows("t.csv")
    assert (a["rent"], a["rent_quote"], a["ends"]) == ("1850", "$1,850", "2030-03-31")
    assert a["rent_place"] == "line 1, characters 38..44"
    assert 0.5 < float(a["rent_score"]) <= 1
    assert a["keys"].splitlines() == ["Tom Reed", "Ann Holt", "Ivo Marsh"]
    assert (b["rent"], b["ends"], "ends: the day and the month" in b["check"]) == ("", "03/04/2030", True)
    assert "c.pdf" in c["error"]
    assert sorted(path.name for path in Path().iterdir()) == [".t.csv.finished", "fields.toml", "in", "t.csv"]


def test_xlsx_has_real_dates_and_amounts_and_marks_what_to_check(run):
    run("t.xlsx")
    a, b, c = xlsx_rows(openpyxl.load_workbook("t.xlsx"))
    assert (a["rent"].value, a["ends"].value, b["ends"].value) == (1850, datetime(2030, 3, 31), "03/04/2030")
    assert [cell.fill.fill_type for cell in (a["ends"], b["ends"], c["source"])] == [None, "solid", "solid"]


def test_json_lines_and_parquet_have_typed_values_and_lists(run):
    run("t.jsonl"), run("t.parquet")
    a, b, _ = map(json.loads, Path("t.jsonl").read_text(encoding="utf-8").splitlines())
    assert (a["rent"], a["ends"], len(a["keys"]), b["rent"], b["keys"]) == (1850, "2030-03-31", 3, None, [])
    a, b, _ = parquet.read_table("t.parquet").to_pylist()
    assert (a["rent"], a["ends"], len(a["keys"])) == (1850, date(2030, 3, 31), 3)
    assert (b["ends"], b["ends_quote"]) == (None, "03/04/2030")


def test_no_cell_is_a_formula(rasor):
    write_text(Path("fields.toml"), '"=name" = { question = "=What is the code?", pattern = "=\\\\S+", min_score = 0 }')
    write_text(Path("=sum.txt"), "The code is =cmd|_x0041_\x01 today")
    for out in ("t.csv", "t.xlsx"):
        assert rasor("extract", "fields.toml", "=sum.txt", "--out", out).status == 0
    [row] = table_rows("t.csv")
    assert row["'=name"].startswith("'=cmd")
    assert not any(text.startswith("=") for pair in row.items() for text in pair)
    cells = [cell for row in openpyxl.load_workbook("t.xlsx").active.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}
    mark_all("t.csv"), mark_all("t.xlsx")
    assert [each.references[0].start for out in ("t.csv", "t.xlsx") for each in read_examples(out)] == [12, 12]


def test_an_interrupted_run_goes_on_and_gives_the_same_table(run, monkeypatch):
    for number in range(20):
        write_text(Path("in", f"d{number:02}.txt"), f"The rent is ${number + 100}.")
    read_content, opened, stops_at = read.read_content, [], ["d15.txt"]

    def watched(path, encoding):
        if path.name in stops_at:
            raise KeyboardInterrupt
        opened.append(path.name)
        return read_content(path, encoding)

    monkeypatch.setattr(read, "read_content", watched)
    assert run("t.csv").status == 130
    with journal_path(Path("t.csv")).open("ab") as journal:
        journal.write(b"key table half-a-reco")
    was = Path("in", "a.txt").stat()
    write_text(Path("in", "a.txt"), LEASES["a.txt"].replace("2,000", "3,000"))
    os.utime(Path("in", "a.txt"), ns=(was.st_atime_ns, was.st_mtime_ns))
    opened.clear(), stops_at.clear()
    assert "going on after the 14 documents" in run("t.csv").err
    assert opened == ["a.txt", "c.pdf", *(f"d{number}.txt" for number in range(13, 20))]
    run("whole.csv")
    assert table_rows("t.csv") == table_rows("whole.csv")


def test_an_edited_table_is_replaced_only_by_force(run):
    assert run("in/t.csv").status == run("in/t.csv").status == 0
    assert len(table_rows("in/t.csv")) == 3
    Path("in/t.csv").write_bytes(edited := Path("in/t.csv").read_bytes().replace(b"1850", b"1900"))
    assert run("in/t.csv").refused("--force")
    assert Path("in/t.csv").read_bytes() == edited
    assert run("in/t.csv", "--force").status == 0


def test_mistakes_get_one_line(rasor, run):
    assert run("t.txt").refused(".xlsx")
    assert run("gone/t.csv").refused("cannot write")
    assert rasor("extract", "in/a.txt", "in", "--out", "t.csv").refused("not TOML")
    assert rasor("extract", "in", "fields.toml", "--out", "t.csv").refused("the fields come first")
    assert rasor("extract", "fields.toml", "gone", "--out", "t.csv").refused("no file or folder")
    write_text(Path("fields.toml"), 'a = "Who?"\na_score = "How many?"')
    assert run("t.csv").refused("rename the field a_score")


@pytest.mark.parametrize("out", ["t.csv", "t.xlsx", "t.jsonl", "t.parquet"])
def test_a_table_reads_back_as_its_quotes_from_another_folder(run, rasor, out, monkeypatch):
    run(out)
    assert rasor("evaluate", out).refused("marked as checked")
    mark_all(out)
    monkeypatch.chdir("in")
    found = labels(f"../{out}")
    assert (found["a.txt:rent"], found["a.txt:ends"], found["b.txt:rent"]) == (["$1,850"], ["31 March 2030"], [])
    assert (found["b.txt:ends"], len(found["a.txt:keys"]), len(found)) == (["03/04/2030"], 3, 8)
    assert rasor("evaluate", f"../{out}", "--allow-no-answer").status == 0


def test_corrections_in_a_workbook_become_labels(run):
    run("t.xlsx")
    a, b, _ = xlsx_rows(book := openpyxl.load_workbook("t.xlsx"))
    a["rent"].value, a["ends"].value, a["tenant"].value, a["keys"].value = 2000, date(2029, 5, 1), None, "ann holt"
    b["ends"].value = date(2030, 4, 3)
    book.save("t.xlsx")
    mark_all("t.xlsx")
    found = labels("t.xlsx")
    assert [found[f"a.txt:{name}"] for name in ("rent", "ends", "tenant")] == [["$2,000"], ["1 May 2029"], []]
    assert (found["a.txt:keys"], found["b.txt:ends"]) == (["Ann Holt"], ["03/04/2030"])


def test_a_csv_file_as_a_spreadsheet_saves_it_again(run):
    run("t.csv")
    rows = [row | {"checked": "WAHR"} for row in table_rows("t.csv")]
    rows[0] |= {"rent": "2000,00", "ends": "31.03.2030"}
    with Path("t.csv").open("w", encoding="cp1252", newline="") as stream:
        stream.write("Checked leases\r\n\r\n")
        csv.writer(stream, delimiter=";").writerows([map(str.upper, rows[0]), *(row.values() for row in rows)])
    found = labels("t.csv")
    assert (found["a.txt:RENT"], found["a.txt:ENDS"]) == (["$2,000"], ["31 March 2030"])


def test_a_document_that_has_gone_is_named(run, rasor):
    run("t.csv")
    mark_all("t.csv")
    Path("in/b.txt").unlink()
    assert "cannot read in" in rasor("check", "t.csv").out


def test_only_marked_rows_and_named_fields_are_labels(run):
    run("t.csv")
    a, b, c = table_rows("t.csv")
    save_rows("t.csv", [a | {"checked": "Rent, ends"}, b | {"checked": "no"}, c])
    assert [Path(each.id).name for each in read_examples("t.csv")] == ["a.txt:rent", "a.txt:ends"]
    save_rows("t.csv", [a | {"checked": "later"}, b, c])
    with pytest.raises(RasorError, match='holds "later"'):
        read_examples("t.csv")


def test_a_table_written_into_its_own_folder_is_no_row_of_the_next(run):
    assert run("in/first.csv").status == run("in/second.xlsx").status == run("third.csv").status == 0
    assert len(table_rows("third.csv")) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("out", ["t.csv", "t.xlsx", "t.jsonl"])
def test_odd_file_names_are_read_back(rasor, out):
    names = [" spaced.txt", "=a.txt", os.fsdecode(b"caf\xe9.txt"), os.fsdecode(b"caf\xe8.txt")]
    for number, name in enumerate(names):
        write_text(Path(name), f"The rent is ${number + 1}.")
    write_text(Path("fields.toml"), 'rent = "What is the rent?"')
    assert rasor("extract", "fields.toml", *names, "--out", out).status == 0
    mark_all(out)
    assert [each.context for each in read_examples(out)] == [f"The rent is ${number}." for number in (1, 2, 3, 4)]


def test_a_text_too_long_for_a_workbooks_cell_is_cut_with_a_message(tmp_path):
    fields, text = read_fields({"terms": "What are the terms?"}), "clause 😀 " * 4000
    record = Record(_answers={"terms": Answer(text=text, start=0, end=len(text), score=1, sentence="")}, source="a")
    with pytest.warns(RasorWarning, match="holds 32,767"):
        writer_for(tmp_path / "t.xlsx", 1)(tmp_path / "t.xlsx", Schema(fields, ""), [record])
    [row] = table_rows(tmp_path / "t.xlsx")
    assert row["terms"].endswith("holds no more)")
    assert len(row["terms"].encode("utf-16-le")) <= 2 * 32_767


def test_a_full_disk_is_one_line_and_the_run_goes_on_later(run):
    resource = pytest.importorskip("resource")
    run("whole.csv")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (400, limits[1]))
    try:
        outcome = run("t.csv")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert outcome.refused("cannot write t.csv")
    assert run("t.csv").status == 0
    assert table_rows("t.csv") == table_rows("whole.csv")


def test_a_journal_that_someone_left_runs_no_code(run, monkeypatch):
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("trapped",)

    trap = pickle.dumps(Trap())
    with monkeypatch.context() as patch, pytest.raises(pickle.UnpicklingError):
        patch.setattr("rasor._fields.journal.pickle.dumps", lambda _: trap)
        run("t.csv")
    assert run("t.csv").status == 0
    assert len(table_rows("t.csv")) == 3
    assert not Path("trapped").exists()


def test_a_field_may_be_named_checked(run):
    write_text(Path("fields.toml"), 'checked = "Who is the tenant?"')
    run("t.csv")
    a, *others = table_rows("t.csv")
    save_rows("t.csv", [a | {"row_checked": "x"}, *others])
    assert [each.references[0].text for each in read_examples("t.csv")] == ["Mara Keane"]
