"""A run that follows another, and one that is shared among processes, give the table of a plain run."""

import base64
import os
import re
from pathlib import Path

import pytest
from document_files import write_text
from saved_tables import save_rows, table_rows

from rasor._document import read
from rasor._fields import extraction, workers
from rasor._fields.journal import journal_path

RENT = 'rent = { question = "What is the rent?", type = "money" }\n'
TENANT = 'tenant = "Who is the tenant?"\n'


@pytest.fixture
def run(rasor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, name in enumerate(["Ann Holt", "Ivo Marsh", "Tom Reed"]):
        write_text(Path(f"in/{number}.txt"), f"The tenant is {name}. The rent is ${number + 700}.")
    write_text(Path("fields.toml"), RENT)
    return lambda out, *flags: rasor("extract", "fields.toml", "in", "--out", out, *flags)


@pytest.fixture
def work(run, monkeypatch):
    """The files that a run opens, and the questions that it puts to the model."""
    opened, asked, read_content, decide_each = [], [], read.read_content, extraction.decide_each

    def deciding(scorer, questions, *more):
        return decide_each(scorer, (asked.append(each[0]) or each for each in questions), *more)

    monkeypatch.setattr(read, "read_content", lambda path, *more: opened.append(path.stem) or read_content(path, *more))
    monkeypatch.setattr(extraction, "decide_each", deciding)

    def watched(*arguments):
        opened.clear(), asked.clear()
        assert run(*arguments).status == 0
        return "".join(opened), asked.copy()

    return watched


def test_only_new_documents_and_fields_are_read(work):
    assert work("t.csv") == ("012", ["What is the rent?"] * 3)
    assert work("t.csv") == ("", [])
    write_text(Path("in/1.txt"), "The tenant is Noor Aziz. The rent is $5.")
    Path("in/2.txt").unlink()
    assert work("t.csv") == ("1", ["What is the rent?"])
    kept = journal_path(Path("t.csv"), is_finished=True)
    assert len(kept.read_bytes().splitlines()) == 2
    for content in [kept.read_bytes(), *map(base64.urlsafe_b64decode, kept.read_bytes().split()[2::3])]:
        assert not re.search(rb"\$700|Ann Holt|in/0", content)
    assert os.name == "nt" or kept.stat().st_mode & 0o077 == 0
    write_text(Path("fields.toml"), TENANT + RENT.replace("rent =", "price ="))
    assert work("t.csv") == ("01", ["Who is the tenant?"] * 2)
    examples = "--examples", save_rows("ledger.csv", [{"source": "in/0.txt", "price": 700}])
    assert work("t.csv", *examples)[1] == []
    assert set(work("fresh.csv", *examples)[1]) == {"Who is the tenant?", "What is the rent?"}
    assert table_rows("t.csv") == table_rows("fresh.csv")


def test_other_settings_or_a_deleted_table_start_afresh(work):
    work("t.csv")
    assert len(work("t.csv", "--min-score", "0.1")[1]) == 3
    Path("t.csv").unlink()
    assert len(work("t.csv", "--min-score", "0.1")[1]) == 3


class Deadly:
    """It ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_workers_give_the_same_rows_and_a_crash_costs_only_its_own(run, monkeypatch):
    write_text(Path("in/3.txt"), "The rent is $9.")
    run("alone.csv")
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    monkeypatch.setattr(workers, "_FILES_AT_A_TIME", 1)
    monkeypatch.setattr(workers, "_SECONDS_WORTH_SHARING", 0)
    monkeypatch.setattr(workers, "_room_for_workers", lambda: 2)
    monkeypatch.setattr(
        "rasor._fields.journal.Journal.recalled", lambda _, file: Deadly() if file.stem == "2" else file
    )
    assert "2.txt: this document crashes" in run("shared.csv").err
    shared, alone = table_rows("shared.csv"), table_rows("alone.csv")
    assert shared[:2] + shared[3:] == alone[:2] + alone[3:]
