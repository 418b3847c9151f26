"""The rule for every output, and what it asks of the commands."""

import json
import os
import stat
from pathlib import Path

import pytest
from document_files import FERRY, write_text

from rasor import RasorError, RasorWarning
from rasor._document.folders import find_files
from rasor._outputs import Output

COMMANDS = {
    "predict": ["predict", "data.csv", "--out", "out.csv"],
    "check": ["check", "data.csv", "--out", "out.json"],
    "evaluate": ["evaluate", "data.csv", "--report", "out.html"],
    "ask": ["ask", "--questions", "questions.txt", "data.csv", "--out", "out.csv"],
}


def write(path, sources=(), text="new"):
    with Output(path, sources).writing() as scratch:
        scratch.write_text(text)
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_text(tmp_path / "data.csv", f'question,context,answer\n"{FERRY[0]}","{FERRY[1]}",Oslo\n').chmod(0o600)
    write_text(tmp_path / "questions.txt", FERRY[0])
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_command_replaces_only_its_unedited_output_and_keeps_it_private(rasor, command):
    assert [rasor(*command).status for _ in range(2)] == [0, 0]
    out = Path(command[-1])
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    out.write_bytes(edited := out.read_bytes().replace(b"Oslo", b"Lima") + b"\n")
    assert rasor(*command).refused("--force") and out.read_bytes() == edited
    assert rasor(*command, "--force").status == 0 and out.read_bytes() != edited


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_name_need_not_be_utf8(rasor, command):
    odd = Path("data.csv").rename(os.fsdecode(b"M\xfcller.csv"))
    assert rasor(*(odd if each == "data.csv" else each for each in command)).status == 0
    assert Path(command[-1]).read_text(encoding="utf-8")


def test_another_programs_file_is_not_taken_for_predictions(rasor):
    Path("settings.json").write_text(json.dumps({"theme": "dark"}))
    assert rasor("predict", "data.csv", "--out", "settings.json").refused("--force")


def test_an_input_is_not_replaced_even_by_force(rasor):
    Path("link.csv").symlink_to("data.csv")
    assert rasor("predict", "data.csv", "--out", "link.csv", "--force").refused("also an input")


def test_an_edit_during_the_work_is_kept():
    write(out := Path("out.csv"))
    with pytest.raises(RasorError, match="was edited"), Output(out).writing():
        out.write_text("mine")
    assert out.read_text() == "mine"


@pytest.mark.parametrize(
    ("of_file", "of_folder", "expected"),
    [(0o644, 0o755, 0o644), (0o640, 0o755, 0o640), (0o600, 0o755, 0o600), (0o644, 0o700, 0o600), (0o444, 0o750, 0o640)],
)
def test_an_output_is_no_more_readable_than_its_sources(tmp_path, of_file, of_folder, expected):
    source = write_text(tmp_path / "in" / "a.txt", "Blue.")
    source.chmod(of_file)
    source.parent.chmod(of_folder)
    assert write(Path("out.csv"), [Path("questions.txt"), source]) == expected


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may choose any group")
def test_another_groups_source_is_not_shown_to_the_writers_group():
    os.chown("data.csv", -1, 5678)
    Path("data.csv").chmod(0o640)
    assert write(Path("out.csv"), [Path("data.csv")]) == 0o600


def test_a_folder_is_read_without_the_outputs_in_it():
    inputs = find_files([Path()])
    write(Path("first.csv"), text="a table")
    Path("first.csv").rename("may.csv")
    assert find_files([Path()]) == inputs
    write(edited := Path("second.csv"))
    edited.write_text("corrected")
    with pytest.warns(RasorWarning, match="left out second"):
        assert find_files([Path()]) == inputs
    assert edited in find_files([Path(), edited])
