import csv
import io
import json
import subprocess
import sys

import pytest
from document_files import FERRY, MANUAL, NO_ANSWER, PICTURE, column, filler, write_docx, write_pdf, write_text

from rasor import RasorWarning, Reader, read_document


@pytest.fixture(scope="module", autouse=True)
def model_loaded_once():
    reader = Reader.load()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Reader, "load", lambda *_, **__: reader)
        yield


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_text(tmp_path / "docs" / "a.html", f"<h1>Books</h1><p>{MANUAL[1]}")
    write_pdf(tmp_path / "docs" / "b.pdf", column("Blue."), column(FERRY[1]))
    write_text(tmp_path / "questions.txt", f"{MANUAL[0]}\n{FERRY[0]}\n")
    return tmp_path / "docs"


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_a_folder_and_its_index_show_the_source_and_the_sentence(rasor, docs):
    summary = "ix: 2 passages of 2 files (2 new, 0 changed, 0 unchanged, 0 removed, 0 skipped)\n"
    assert rasor("index", "docs", "--out", "ix") == (0, summary, "")
    for where in (["docs"], ["--index", "ix"]):
        heading, sentence = rasor("ask", FERRY[0], *where).out.splitlines()
        assert heading.startswith("Oslo  (score ")
        assert heading.endswith("; docs/b.pdf, page 2, characters 29..33)")
        assert sentence == "  The ferry leaves from [Oslo]."
        assert rasor("ask", NO_ANSWER, *where).out.startswith("No answer found")
        assert rasor("ask", NO_ANSWER, *where, "--json").out == "[]\n"


def test_bad_files_are_named_and_the_rest_are_read(rasor, docs):
    write_pdf(docs / "locked.pdf", column("Secret."), locked=True)
    write_pdf(docs / "scanned.pdf", PICTURE)
    for name in ("damaged.docx", "data.txt", "photo\x1b[2J.png"):
        write_text(docs / name, "Zoë\0", "cp1252")
    asked, indexed = rasor("ask", FERRY[0], docs), rasor("index", docs, "--out", "ix")
    assert asked.out.startswith("Oslo")
    assert "5 skipped" in indexed.out
    assert asked.err == indexed.err
    for warning, name in zip(asked.err.splitlines(), ["damaged", "data", "locked", "photo", "scanned"], strict=True):
        assert warning.startswith(f"warning: skipped: {docs / name}")
    assert "\x1b" not in asked.err
    assert rasor("ask", FERRY[0], docs / "locked.pdf").refused("encrypted")


def test_of_a_long_text_only_the_best_passages_are_read(rasor, docs, monkeypatch):
    long = write_text(docs / "long.txt", f"{filler(300)}The depot is in Rotterdam.\n\n{filler(300)}")
    network, windows = Reader.load()._scorer.first.network, []
    run_all = network.run_all
    monkeypatch.setattr(network, "run_all", lambda batches: windows.append(len(batches)) or run_all(batches))
    for flags, read in [([], 1), (["--passages", 3], 3)]:
        [answer] = json.loads(rasor("ask", "Where is the depot?", docs, "--json", *flags).out)
        assert (answer["document"], answer["line"], windows.pop()) == (2, 601, read)
        assert read_document(long).text[answer["start"] : answer["end"]] == "Rotterdam"


def test_a_table_has_a_row_for_each_file_and_question(rasor, docs):
    write_docx(docs / "c.docx", "Tom wrote the manual.")
    for _ in range(2):  # the table lies among the documents, and is not one of them
        assert rasor("ask", "--questions", "questions.txt", "docs", "--per-file", "--out", "docs/t.csv").status == 0
    rows = table(docs / "t.csv")
    assert [(row["file"], row["question"], row["answer"], row["page"], row["line"]) for row in rows] == [
        ("docs/a.html", MANUAL[0], "Mara", "", ""),
        ("docs/a.html", FERRY[0], "", "", ""),
        ("docs/b.pdf", MANUAL[0], "", "", ""),
        ("docs/b.pdf", FERRY[0], "Oslo", "2", ""),
        ("docs/c.docx", MANUAL[0], "Tom", "", ""),
        ("docs/c.docx", FERRY[0], "", "", ""),
    ]
    assert (rows[3]["start"], rows[3]["end"], rows[3]["sentence"]) == ("29", "33", FERRY[1])


def test_a_file_that_is_not_read_has_a_row_with_the_reason(rasor, docs):
    write_pdf(docs / "locked.pdf", column("Secret."), locked=True)
    (docs / "twin.html").symlink_to(docs / "a.html")
    assert rasor("ask", MANUAL[0], "docs", "--per-file", "--out", "t.csv").status == 0
    rows = {row["file"]: row for row in table(docs.parent / "t.csv")}
    assert (rows["docs/a.html"]["answer"], rows["docs/a.html"]["skipped"]) == ("Mara", "")
    assert "encrypted" in rows["docs/locked.pdf"]["skipped"]
    assert "the same as docs/a.html" in rows["docs/twin.html"]["skipped"]
    printed = json.loads(rasor("ask", MANUAL[0], "docs", "--per-file", "--json").out)
    assert [row["skipped"] or "" for row in printed] == [row["skipped"] for row in rows.values()]


def test_a_cell_is_never_a_formula(rasor, docs, tmp_path):
    write_text(tmp_path / "=a.txt", f"=SUM(1) and {MANUAL[1]}")
    rasor("ask", f"@{MANUAL[0]}", "=a.txt", "--out", "t.csv", "--always-answer")
    [row] = table(tmp_path / "t.csv")
    assert [row[name][:2] for name in ("file", "question", "sentence")] == ["'=", "'@", "'="]


def test_questions_of_all_files_together(rasor, docs):
    rows = json.loads(rasor("ask", "docs", "--questions", "questions.txt", "--json").out)
    assert [(row["question"], row["answers"][0]["text"]) for row in rows] == [(MANUAL[0], "Mara"), (FERRY[0], "Oslo")]
    assert f"docs/b.pdf: {FERRY[0]}\nOslo" in rasor("ask", FERRY[0], "docs", "--per-file").out


def test_encoding_names_that_of_files_and_of_standard_input(rasor, docs, monkeypatch):
    path = write_text(docs / "c.txt", "Zoë wrote the manual.", "cp1252")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    for where in (path, "-"):
        assert rasor("ask", MANUAL[0], where, "--encoding", "cp1252").out.startswith("Zoë ")


def test_letters_that_rest_on_a_guess_are_warned_of(rasor, docs):
    path = write_text(docs / "c.txt", "Zoë wrote the manual.", "cp1252")
    for command in (("ask", MANUAL[0], path), ("ask", MANUAL[0], path, "--per-file"), ("index", path, "--out", "idx")):
        assert "cp1252" in rasor(*command).err
        assert "guess" not in rasor(*command, "--encoding", "cp1252").err
    assert rasor("index", path, "--out", "guessed").status == 0
    assert "check the answer" in rasor("ask", MANUAL[0], "--index", "guessed").err
    with pytest.warns(RasorWarning, match="cp1252"):
        Reader.load().answer(MANUAL[0], read_document(path))


@pytest.mark.parametrize("is_terminal", [False, True])
def test_with_no_question_it_prompts(rasor, docs, monkeypatch, is_terminal):
    typed = io.StringIO(f"{MANUAL[0]}\n\n{NO_ANSWER}\n{FERRY[0]}\n")
    typed.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stdin", typed)
    outcome = rasor("ask", "docs")
    assert [part.split()[0] for part in outcome.out.strip().split("\n\n")] == ["Mara", "No", "Oslo"]
    assert (outcome.status, "? " in outcome.err) == (0, is_terminal)


def test_mistakes_give_one_line(rasor, docs, tmp_path):
    (tmp_path / "empty").mkdir()
    write_text(tmp_path / "mine.csv", "my,data\n")
    for arguments, cause in [
        ([], "no text to read"),
        (["Who", "wrote", "it?", "docs"], "in quotes"),
        (["Who?", "empty"], "no document"),
        (["Who?", "docs", "--encoding", "utf-9"], "not a text encoding"),
        (["Who?", "--index", "docs"], "no index"),
        (["Who?", "docs", "--index", "docs"], "leave one out"),
        (["docs", "--per-file"], "need a QUESTION"),
        (["Who?", "docs", "--out", "t.xlsx"], ".csv"),
        (["Who?", "docs", "--out", "mine.csv"], "--force"),
        (["Who?", "docs", "--questions", "questions.txt"], "leave one out"),
    ]:
        assert rasor("ask", *arguments).refused(cause), arguments
    assert rasor("index", "empty", "--out", "ix").refused("no document")


def test_asking_a_text_loads_no_library_for_files_or_search():
    program = """
import sys
from rasor._cli.main import run
assert not {"numpy", "fastapi"} & set(sys.modules)
assert run(["ask", "Who?", "--text", "Mara."]) == 0
assert not {"bm25s", "pypdfium2", "docx", "selectolax", "fastapi"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
