"""The fields files that come with the package."""

from pathlib import Path

import pytest
from document_files import write_text
from saved_tables import table_rows

from rasor._fields.fields import READY, read_fields
from rasor._fields.schema import Schema


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_name_fills_a_table_even_from_a_folder_of_that_name(rasor):
    write_text(Path("receipt/a.txt"), "Corner Cafe\nDate: 14 May 2031\nTotal: $12.50")
    assert rasor("extract", "receipt", "receipt", "--out", "t.csv").status == 0
    assert [(row["date"], row["total"]) for row in table_rows("t.csv")] == [("2031-05-14", "12.50")]
    assert rasor("extract", "bill", "receipt", "--out", "t.csv").refused("invoice, receipt, contract")


@pytest.mark.parametrize("name", READY)
def test_a_copy_has_the_same_fields_and_its_edits_are_safe(rasor, name):
    assert rasor("fields", name).status == 0
    copy, ready = (Schema(read_fields(each), "").columns for each in (f"{name}.toml", name))
    assert [column.name for column in copy] == [column.name for column in ready]
    write_text(Path(f"{name}.toml"), 'mine = "What is mine?"')
    assert rasor("fields", name).refused("was edited")
