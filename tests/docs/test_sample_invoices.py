"""The README's first command, against the values that the sample invoices were made from."""

import csv
import re
import shlex
import shutil
from pathlib import Path

from doc_examples import PROJECT, blocks_of

README = PROJECT / "README.md"


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {Path(row["source"]).name: row for row in csv.DictReader(file)}


def test_the_first_command_fills_the_table_that_the_readme_shows(rasor, tmp_path, monkeypatch):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    _, command = blocks_of(README)[0]
    assert rasor(*shlex.split(command.partition(".venv/bin/rasor ")[2])).status == 0

    found, truth = rows_of("invoices.csv"), rows_of("examples/truth.csv")
    assert found.keys() == truth.keys()
    cells = [(name, field) for name, row in truth.items() for field in row if field != "source"]
    missed = [(name, field) for name, field in cells if found[name][field] != truth[name][field]]
    assert len(missed) <= len(cells) / 20
    assert [(name, field) for name, field in missed if found[name][field] and field not in found[name]["check"]] == []

    shown = re.findall(r"^\| (\w+-\d\.\w+) \| (.*) \|$", README.read_text(encoding="utf-8"), re.MULTILINE)
    assert shown
    for name, values in shown:
        assert values.split(" | ") == [found[name][field] for field in truth[name] if field != "source"]
