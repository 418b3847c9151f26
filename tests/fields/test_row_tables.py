"""Rows in each format of table: written, read back as examples, and kept when a person has edited them."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest
from document_files import write_text

from rasor import Document, extract

FIELDS = '[items.rows]\nname = "What is the item?"\namount = { question = "What is the amount?", type = "money" }'


def bill(*goods):
    lines = [f"| {name} | {net:.2f} | {net * 1.25:.2f} |" for name, net in goods]
    return "\n".join(["| Item | Net | Gross |", "|---|---|---|", *lines])


@pytest.fixture
def run(tmp_path, monkeypatch, rasor):
    monkeypatch.chdir(tmp_path)
    write_text(Path("fields.toml"), FIELDS)
    write_text(Path("bills/a.md"), bill(("Shelf", 8), ("=Hinge", 4)))
    write_text(Path("bills/b.md"), bill(("Lamp", 12)))
    return lambda table, *flags: rasor("extract", "fields.toml", "bills", "--out", table, *flags)


def grids(table):
    """That of the documents, and that of their rows."""
    if table.endswith("xlsx"):
        return [[list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(table)]
    return [list(csv.reader(Path(each).read_text("utf-8-sig").splitlines())) for each in (table, "t.items.csv")]


def save(table, *both):
    if table.endswith("csv"):
        for name, grid in zip((table, "t.items.csv"), both, strict=True):
            with Path(name).open("w", newline="") as stream:
                csv.writer(stream).writerows(grid)
        return
    book = openpyxl.Workbook(write_only=True)
    for title, grid in zip(("fields", "items"), both, strict=True):
        sheet = book.create_sheet(title)
        for row in grid:
            sheet.append([cell.lstrip("=") if isinstance(cell, str) else cell for cell in row])
    book.save(table)


def bought(table):
    return [(row[2].lstrip("'="), float(row[3])) for row in grids(table)[1][1:] if row[0]]


@pytest.mark.parametrize("table", ["t.csv", "t.xlsx"])
def test_rows_have_a_table_of_their_own_and_checked_ones_teach(run, table):
    assert run(table).status == 0
    documents, rows = grids(table)
    assert [int(row[1]) for row in documents[1:]] == [2, 1]
    assert rows[0][:6] == ["source", "items_row_number", "name", "amount", "check", "name_quote"]
    assert bought(table) == [("Shelf", 8), ("Hinge", 4), ("Lamp", 12)]
    documents[1][documents[0].index("checked")], rows[1][3], rows[2][3] = "x", 10, 5
    save(table, documents, rows)
    assert run(table).refused("was edited")
    write_text(Path("bills/c.md"), bill(("Rug", 20), ("Mat", 40)))
    assert run(table, "--examples", table).status == 0
    assert bought(table) == [("Shelf", 10), ("Hinge", 5), ("Lamp", 15), ("Rug", 25), ("Mat", 50)]


@pytest.mark.parametrize("table", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("edit", ["a value", "a row"])
def test_an_edit_that_is_not_marked_stays_and_is_flagged(run, table, edit):
    run(table)
    documents, rows = grids(table)
    documents[2][documents[0].index("checked")] = "x"
    if edit == "a row":
        del rows[2]
    else:
        rows[1][3] = 99
    save(table, documents, rows)
    before = bought(table)
    for _ in range(2):
        assert run(table, "--examples", table).status == 0
        assert (bought(table), grids(table)[0][1][2]) == (before, "items: typed in, but not marked as checked")


def test_a_lost_file_of_rows_is_written_again_and_is_not_vouched_for(run):
    write_text(Path("fields.toml"), f'first = "Which item is first?"\n{FIELDS}')
    run("t.csv")
    documents, rows = grids("t.csv")
    documents[1][documents[0].index("checked")] = "x"
    save("t.csv", documents, rows)
    Path("t.items.csv").unlink()
    assert run("t.csv", "--examples", "t.csv").status == 0
    assert (len(bought("t.csv")), grids("t.csv")[0][1][documents[0].index("checked")]) == (3, "only first")


@pytest.mark.parametrize("table", ["t.jsonl", "t.parquet"])
def test_rows_are_a_list_that_reads_back(run, table):
    parquet = pytest.importorskip("pyarrow.parquet")

    def load():
        is_lines = table.endswith("jsonl")
        return (
            list(map(json.loads, Path(table).read_text().splitlines()))
            if is_lines
            else parquet.read_table(table).to_pylist()
        )

    run(table)
    first, second = load()
    assert first["items"] == [{"name": "Shelf", "amount": 8}, {"name": "=Hinge", "amount": 4}]
    assert first["items_quote"][0] == {"name": "Shelf", "amount": "8.00"}
    second["checked"], second["items"][0]["amount"] = "x", 15.0
    if table.endswith("jsonl"):
        Path(table).write_text(f"{json.dumps(first)}\n{json.dumps(second)}\n")
    else:
        saved = parquet.read_table(table)
        parquet.write_table(saved.from_pylist([first, second], saved.schema), table)
    assert run(table, "--examples", table).status == 0
    assert [[each["amount"] for each in row["items"]] for row in load()] == [[10, 5], [15]]


def test_examples_teach_what_is_no_item_and_are_judged_unseen():
    fields = {"items": {"rows": {"name": "What is the item?", "amount": {"question": "How much?", "type": "money"}}}}
    old = [Document(bill((name, 8), ("Crate return", 4))) for name in ("Shelf", "Lamp", "Stool")]
    examples = [{"source": each, "items": [{"name": each.text.split()[9], "amount": "8.00"}]} for each in old]
    extraction = extract(fields, [Document(bill(("Crate return", 2), ("Rug", 20)))], examples=examples)
    assert [row["name"].text for row in next(extraction)["items"]] == ["Rug"]
    assert (extraction.report.accuracy["items"].right, extraction.report.accuracy["items"].right_untaught) == (3, 0)
