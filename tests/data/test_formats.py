import csv
import gzip
import io
import json
import zipfile

import datasets
import openpyxl
import pandas as pd
import pytest

from rasor import RasorError, RasorWarning
from rasor._data.examples import Reference
from rasor._data.labelled import Flaw, load, read_examples
from rasor._text import files

TEXT = 'Ada said "ciao";\nshe moved to Turin in 1994, from Łódź.'
FACTS = [("a", "Where to?", "Turin"), ("b", "When?", "1994"), ("c", "Where from?", "Łódź"), ("d", "Why?", "")]
EXPECTED = [(name, ask, TEXT, (Reference(it, TEXT.index(it)),) if it else ()) for name, ask, it in FACTS]

QAS = [
    {"id": name, "question": ask, "answers": [{"text": it, "answer_start": TEXT.index(it)}] if it else []}
    for name, ask, it in FACTS
]
FLAT = [
    row | {"context": TEXT, "answers": {key: [one[key] for one in row["answers"]] for key in ("text", "answer_start")}}
    for row in QAS
]
HEADER = ["id", "question", "context", "answer"]
ROWS = [[name, ask, TEXT, it] for name, ask, it in FACTS]


def essentials(source, columns=None):
    return [(row.id, row.question, row.context, row.references) for row in read_examples(source, columns)]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def marks(answer):
    start = TEXT.index(answer)
    return [{"start": start, "end": start + len(answer), "text": answer, "labels": ["Answer"]}] if answer else []


def task(name, ask, answer):
    skipped = {"was_cancelled": True, "result": [{"value": marks("Ada")[0]}]}
    done = {"was_cancelled": False, "result": [{"type": "labels", "value": mark} for mark in marks(answer)]}
    return {"id": name, "data": {"question": ask, "text": TEXT}, "annotations": [skipped, done], "predictions": []}


def mrqa(name, ask, answer):
    found = [{"text": answer.upper(), "char_spans": [[mark["start"], mark["end"] - 1]]} for mark in marks(answer)]
    return {"qid": name, "question": ask, "answers": [each["text"] for each in found], "detected_answers": found}


FILES = {
    "squad.json": json.dumps({"data": [{"paragraphs": [{"context": TEXT, "qas": QAS}]}]}, indent=1),
    "haystack.json": json.dumps({"data": [{"paragraphs": {"context": TEXT, "document_id": 7, "qas": QAS}}]}),
    "paragraphs.json": json.dumps([{"context": TEXT, "qas": QAS}]),
    "flat.jsonl": lines(FLAT),
    "lines.json": lines(FLAT),
    "no-suffix": lines(FLAT),
    "blank-lines.jsonl": "\n" + lines(FLAT).replace("\n", "\r\n \r\n"),
    "list.json": json.dumps(FLAT),
    "one-after-another.json": "\n".join(json.dumps(row, indent=1) for row in FLAT),
    "data.json": json.dumps({"version": 1, "data": FLAT}),
    "by-column.json": json.dumps({key: [row[key] for row in FLAT] for key in FLAT[0]}),
    "nan.json": json.dumps([dict(zip(HEADER, [*row[:3], row[3] or float("nan")], strict=True)) for row in ROWS]),
    "mrqa.jsonl": lines([{"header": {"split": "dev"}}, {"context": TEXT, "qas": [mrqa(*fact) for fact in FACTS]}]),
    "label-studio.json": json.dumps([task(*fact) for fact in FACTS]),
    "label-studio-min.json": json.dumps(
        [{"id": n, "question": q, "text": TEXT, "answer": marks(a)} for n, q, a in FACTS]
    ),
    "label-studio.csv": table([HEADER, *([*row[:3], json.dumps(marks(row[3]))] for row in ROWS)]),
    "haystack.csv": table(
        [["question_id", "question", "context", "text", "answer_start"], *([*row, TEXT.index(row[3])] for row in ROWS)]
    ),
    "plain.csv": table([HEADER, *ROWS]),
    "crlf.csv": table([HEADER, *ROWS], lineterminator="\r\n"),
    "semicolons.csv": table([HEADER, *ROWS], delimiter=";"),
    "tabs.tsv": table([HEADER, *ROWS], delimiter="\t"),
    "tabs.txt": table([HEADER, *ROWS], delimiter="\t"),
    "header-case.csv": table([["ID", " Question", "CONTEXT ", "Answer Text"], *ROWS]),
    "blank-rows.csv": table([[], HEADER, ["", "", "", ""], *ROWS[:2], [], *ROWS[2:], []]),
    "title.csv": 'Our "questions, May\n\n' + table([HEADER, *ROWS], delimiter=";"),
    "joined.csv": table([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "float-offsets.csv": table([[*HEADER, "answer_start"], *([*row, float(TEXT.index(row[3]))] for row in ROWS)]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_examples_plain_or_gzipped_with_a_bom(tmp_path, name):
    assert essentials(saved(tmp_path / name, FILES[name])) == EXPECTED
    packed = gzip.compress(FILES[name].encode("utf-8-sig"))
    assert essentials(saved(tmp_path / f"{name}.gz".upper(), packed)) == EXPECTED


@pytest.mark.parametrize("suffix", ["json", "parquet", "csv"])
def test_what_datasets_writes_is_read(tmp_path, suffix):
    getattr(datasets.Dataset.from_list(FLAT), f"to_{suffix}")(tmp_path / f"a.{suffix}")
    assert essentials(tmp_path / f"a.{suffix}") == EXPECTED


def test_python_objects_are_read():
    dataset = datasets.Dataset.from_list(FLAT)
    frame = pd.DataFrame([[*row[:3], row[3] or None] for row in ROWS], columns=HEADER)
    for source in (FLAT, iter(FLAT), dataset, dataset.flatten(), dataset.to_pandas(), frame, {"data": FLAT}):
        assert essentials(source) == EXPECTED
    with pytest.raises(RasorError, match="give one of them: train"):
        load(datasets.DatasetDict(train=dataset))


def test_a_workbook_is_read_below_its_title_with_numbers_as_text(tmp_path):
    rows = [[None, *row[:3], int(row[3]) if row[3].isdigit() else row[3] or None] for row in ROWS]
    assert essentials(workbook(tmp_path / "a.xlsx", Data=[["Our labels"], [], [None, *HEADER], *rows])) == EXPECTED
    split = workbook(tmp_path / "b.xlsx", Notes=[["Read me"]], May=[HEADER, *ROWS[:1]], June=[HEADER, *ROWS[1:]])
    with pytest.warns(RasorWarning, match="May, June, and not those without a header: Notes"):
        assert essentials(split) == EXPECTED


def test_other_column_names_are_asked_for_and_mapped(tmp_path):
    path = saved(tmp_path / "a.csv", table([["Fragen"], ["id", "Frage", "Absatz", "text"], *ROWS], delimiter=";"))
    with pytest.raises(RasorError, match=r'no "question" among its names \(id, Frage, Absatz, text\).*--column'):
        load(path)
    assert essentials(path, ["question=frage", "context=Absatz", "answer=text"]) == EXPECTED
    assert essentials(path, {"question": "Frage", "context": "Absatz", "answer": "text"}) == EXPECTED
    with pytest.raises(RasorError, match='no "Antwort"'):
        load(path, ["question=Frage", "answer=Antwort"])
    with pytest.raises(RasorError, match="FIELD is one of"):
        load(path, ["Frage=question"])


def test_spaces_after_separators_belong_to_no_cell_only_if_the_header_has_them(tmp_path):
    spaced = saved(tmp_path / "a.csv", 'question, context, answer\nWho?, "Yes, Ada.", Ada\n')
    assert essentials(spaced) == [("1", "Who?", "Yes, Ada.", (Reference("Ada", 5),))]
    assert essentials(saved(tmp_path / "b.csv", "question,context\nWho?,  Ada\n")) == [("1", "Who?", "  Ada", None)]


def test_an_answer_in_brackets_is_text_and_a_long_cell_is_whole(tmp_path):
    text = "See [12]. " * 20_000
    [example] = read_examples(saved(tmp_path / "a.csv", table([HEADER, ["a", "Which?", text, "[12]"]])))
    assert (example.context, example.references) == (text, (Reference("[12]", 4),))


def test_mrqa_is_scored_by_its_answers_and_learned_from_its_marks():
    found = {"text": "Bazex syndrome", "char_spans": [[3, 17]]}
    asked = {"question": "What?", "answers": ["Bazex syndrome"], "detected_answers": [found]}
    [example] = load([{"context": "Is Bazex' syndrome rare?", "qas": [asked]}]).usable()
    assert example.references == (Reference("Bazex syndrome"),)
    assert example.spans == [Reference("Bazex' syndrome", 3)]


def test_label_studio_tasks_that_are_unfinished_or_keep_only_offsets():
    bare, unfinished = task("a", "Where?", "Turin"), task("b", "Who?", "")
    del bare["annotations"][1]["result"][0]["value"]["text"], unfinished["annotations"][1]
    data = load([bare, unfinished])
    assert [example.references for example in data.examples] == [EXPECTED[0][3], None]
    assert [(row.id, row.flaw) for row in data.unusable] == [("b", Flaw.UNLABELLED)]


def test_a_bad_row_keeps_its_place_and_costs_no_other(tmp_path):
    path = saved(tmp_path / "a.csv", table([HEADER, ROWS[0]]) + "x,Who?,Ada, of Turin,Ada\n" + table(ROWS[1:]))
    data = load(path)
    assert [example.id for example in data.usable()] == ["a", "b", "c", "d"]
    assert [(row.id, row.place, row.flaw) for row in data.unusable] == [("x", "line 4", Flaw.MALFORMED)]
    odd = [{"id": "x"}, *FLAT, 7, FLAT[0] | {"context": ["a"]}, FLAT[0] | {"answers": [{"span": 1}]}]
    assert [row.place for row in load(odd).unusable] == ["row 1", "row 6", "row 7", "row 8"]


def test_flat_rows_form_documents_by_title_or_else_by_passage():
    rows = [{"question": "Who?", "context": text, "title": title} for text, title in ["aT", "bT", "cU"]]
    rows += [{"question": "Who?", "context": text} for text in "xyx"]
    assert [example.article for example in read_examples(rows)] == [0, 0, 1, 2, 3, 2]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "", "no questions"),
        ("a.csv", "question,context\n", "no questions"),
        ("a.json", '{"data": []}', "no questions"),
        ("a.json", '{"data": [{"paragraphs": [', "truncated"),
        ("a.jsonl", lines(FLAT)[:-30], "line 4.*truncated"),
        ("a.json", '[\n{"question": "Who?",},\n{}]', "line 2"),
        ("a.json", '{"data": [{"paragraphs": [{"qas": [{"question": ""}]}]}]}', r"paragraphs\[0\].qas\[0\].*context"),
        ("a.json", '{"x": ' + "[" * 200_000, "nested too deeply"),
        ("a.json", "[" * 500 + "]" * 500, "nested too deeply"),
        ("a.json", "[" + "1" * 10_000 + "]", "not valid JSON"),
        ("a.json", "{}".encode("utf-16")[:-1], "not UTF-16"),
        ("a.csv", b"question,context\n\x89\0\0", "binary"),
        ("a.csv", 'question,context\nWho?,"Ada\nWhy?,So\n', "line 2: a quoted cell"),
        ("a.csv", "question,context,Context\nWho?,a,b\n", "two columns"),
        ("a.json.gz", gzip.compress(lines(FLAT).encode())[:-9], "gzip"),
        ("a.json.gz", '{"data": []}', "gzip"),
        ("a.xlsx", "question,context", "not an xlsx"),
        ("a.xlsx", "", "is empty"),
        ("a.parquet", "question,context", "not a Parquet"),
        ("a.xls", "question,context", "save the data as xlsx"),
    ],
    ids=range(20),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(RasorError, match=cause):
        load(saved(tmp_path / name, content))


def test_what_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", " " * 2**21)
    datasets.Dataset.from_list([{"question": "Who?", "context": "a" * 2**12}] * 2**9).to_parquet(tmp_path / "a.parquet")
    for path in (saved(tmp_path / "a.gz", gzip.compress(b"\n" * 2**22)), tmp_path / "a.xlsx", tmp_path / "a.parquet"):
        with pytest.raises(RasorError, match="more than 1 MiB"):
            load(path)
