"""Labelled texts as each tool writes them, and `rasor crf` on what users bring."""

import io
import json
import sys
from pathlib import Path

import pytest
from document_files import column, write_pdf, write_text
from tagged import PAIRS

from rasor import RasorError, RasorWarning, Tagger
from rasor.crf._corpora.reading import read_corpus

TEXT, SPANS = "🚀🚀 We met Mara's dog in Oslo", [(10, 14, "PER"), (24, 28, "LOC")]
OBJECTS = [{"start": start, "end": end, "label": name} for start, end, name in SPANS]
STUDIO = [{"start": s + 2, "end": e + 2, "text": TEXT[s:e], "labels": [name]} for s, e, name in SPANS]
RESULT = [{"type": "choices", "value": {"choices": ["a"]}}, *({"type": "labels", "value": each} for each in STUDIO)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, with_features):
    monkeypatch.chdir(tmp_path)
    with_features.save("m")


def marks(content, name="a.json"):
    Path(name).write_text(content, encoding="utf-8", newline="")
    return [each.marks for each in read_corpus(Path(name), trains=True).sentences]


@pytest.mark.filterwarnings("ignore:.*UTF-16 units are repaired")
@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "label": SPANS},
        {"text": TEXT, "label": [(start + 2, end + 2, name) for start, end, name in SPANS]},
        {"text": TEXT, "spans": OBJECTS, "label": "NEWS", "tokens": [], "answer": "accept"},
        {"text": TEXT, "ents": OBJECTS, "spans": {}},
        [TEXT, {"entities": SPANS}],
        {"data": {"body": TEXT}, "annotations": [{"result": RESULT}, {"result": [], "was_cancelled": True}]},
        {"text": TEXT, "ner": STUDIO, "annotation_id": 3},
    ],
    ids=["doccano", "doccano in UTF-16", "Prodigy", "spaCy", "spaCy's pairs", "Label Studio", "JSON-MIN"],
)
def test_each_tools_records_in_each_layout(record):
    line = json.dumps(record)
    assert marks(line) == marks(json.dumps([record])) == [SPANS]
    assert marks(f"\ufeff{line}\r\n\r\n{line}\r\n") == marks(json.dumps([record] * 2, indent=2)) == [SPANS] * 2


def test_spacys_binary_file():
    import spacy

    doc = spacy.blank("en")(TEXT)
    doc.ents = [doc.char_span(*span) for span in SPANS]
    spacy.tokens.DocBin(docs=[doc]).to_disk("a.spacy")
    assert read_corpus(Path("a.spacy")).sentences[0].marks == SPANS
    with pytest.raises(RasorError, match="not a DocBin"):
        marks("cut", "a.spacy")


@pytest.mark.parametrize(
    ("records", "note", "wanted"),
    [
        ([{"text": "a\r\nb\r\nOslo ok", "label": [[4, 8, "X"]]}], "without carriage returns", [[(6, 10, "X")]]),
        ([{"text": "a", "answer": "reject"}, {"text": "b", "answer": "accept"}], "rejected, is left out", [[]]),
        ([{"data": {"text": "a"}, "annotations": each} for each in ([], [{}])], "not labelled", [[]]),
        (
            [{"text": "to Oslo", "spans": [{"start": 0, "end": 4, "text": "Oslo", "label": "X"}]}],
            "moved",
            [[(3, 7, "X")]],
        ),
    ],
)
def test_what_is_repaired_or_left_out_is_reported(records, note, wanted):
    with pytest.warns(RasorWarning, match=note):
        assert marks(json.dumps(records)) == wanted


@pytest.mark.parametrize(
    "content",
    [
        'word,label\nOslo,B-LOC\n",",O\n,\n"a;b",O\n',
        'Oslo;B-LOC\r\n,;O\r\n;\r\n"a;b";O',
        "Oslo, B-LOC\n,,O\n\na;b, O\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*header")
def test_columns_parted_by_commas_or_semicolons(content):
    write_text(Path("a.csv"), content)
    rows = [each.rows for each in read_corpus(Path("a.csv")).sentences]
    assert rows == [[("Oslo", "B-LOC"), (",", "O")], [("a;b", "O")]]


def test_evaluate_scores_against_the_users_offsets_and_shows_confusions(rasor):
    wanted = [[(7, 10, "PER"), (15, 19, "ORG")], [(7, 11, "PER"), (0, 2, "PER")]]
    Path("a.json").write_text(json.dumps([("We met Mara in Oslo.", spans) for spans in wanted]))
    report = json.loads(rasor("crf", "evaluate", "m", "a.json", "--json").out)
    assert (report["precision"], report["recall"]) == (25, 25)
    assert {(each["kind"], each["true"], each["predicted"]) for each in report["confusions"]} == {
        ("wrong ends", "PER", "PER"),
        ("wrong type", "ORG", "LOC"),
        ("missed", "PER", None),
        ("spurious", None, "LOC"),
    }
    assert 'wrong ends, PER: 1\n  line 1: "Mar" as "Mara" in We met' in rasor("crf", "evaluate", "m", "a.json").out


def test_documents_and_folders_are_tagged_with_their_pages(rasor):
    Path("docs").mkdir()
    write_pdf(Path("docs/a.pdf"), column("We met."), column(PAIRS[12][0]))
    write_text(Path("docs/b.html"), f"<p>{PAIRS[0][0]}</p>")
    write_text(Path("docs/c.docx"), "cut")
    [report] = json.loads(rasor("crf", "tag", "m", "docs/a.pdf", "--json").out)
    found = [(report["text"][each["start"] : each["end"]], each["page"]) for each in report["entities"]]
    assert found == [("Mara", 2), ("Oslo", 2)]
    result = rasor("crf", "tag", "m", "docs")
    assert [line.split("\t")[0] for line in result.out.splitlines()] == ["docs/a.pdf, page 2"] * 2 + ["docs/b.html"] * 2
    assert "skipped" in result.err


def test_standard_input_keeps_ids(rasor, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"id": "a7", "text": "We met Ann.", "label": []}')))
    [report] = json.loads(rasor("crf", "tag", "m", "-", "--json").out)
    assert (report["id"], report["entities"][0]["text"]) == ("a7", "Ann")


def test_short_sentences_are_text_and_a_doubtful_guess_is_told(rasor):
    write_text(Path("a.txt"), "We met Ann.\nWe met Mara.\nWe met Ann.\n\nWe met Ann.\nWe met Mara.\n")
    assert [line.split("\t")[-1] for line in rasor("crf", "tag", "m", "a.txt").out.splitlines()][:2] == ["Ann", "Mara"]
    write_text(Path("b.txt"), Path("a.txt").read_text().replace(".", ""))
    assert "add --format text" in rasor("crf", "tag", "m", "b.txt").err


@pytest.mark.filterwarnings("ignore:.*would fit as well")
@pytest.mark.parametrize("text", ["好开心😀，在北京工作", "你好\r\n我在北京了。"])
def test_right_offsets_in_a_script_with_no_spaces_stay(text):
    assert marks(json.dumps({"text": text, "label": [[6, 8, "LOC"]]})) == [[(6, 8, "LOC")]]


@pytest.mark.parametrize("text", ["我住在北京。\n他在上海工作，很忙。\n", "#news We met Ann\n#now We met Ann\n"])
def test_other_raw_text_is_not_taken_for_columns(rasor, text):
    write_text(Path("a.txt"), text)
    assert [each["text"] for each in json.loads(rasor("crf", "tag", "m", "a.txt", "--json").out)] == text.splitlines()


@pytest.mark.filterwarnings("ignore:.*header")
@pytest.mark.parametrize(
    "content",
    [',word,label\n0,Yes,UH\n1,",",","\n', ',,Yes,UH\n,,",",","\n', "Our data,\n,\nword,label\nYes,UH\n,,,\n"],
    ids=["row numbers", "empty columns", "a title"],
)
def test_what_a_spreadsheet_adds_is_not_learned(content):
    found = Tagger.train(write_text(Path("a.csv"), content)).tag("Yes,")
    assert [(each.text, each.type) for each in found] == [("Yes", "UH"), (",", ",")]


def test_a_region_with_no_label_is_reported_and_costs_no_other():
    with pytest.warns(RasorWarning) as caught:
        assert marks(json.dumps([{"text": TEXT, "ner": [*STUDIO, {"start": 0, "end": 2}], "annotation_id": 3}])) == [
            SPANS
        ]
    assert "has no label" in str(caught[0].message)


def test_another_encoding_and_a_wide_space(rasor):
    Path("train").write_bytes("東京 B\n\u3000 I\n駅 I\nへ O\n".encode("euc-jp"))
    Path("words").write_bytes("東京\n\u3000\n駅\nへ\n".encode("euc-jp"))
    assert rasor("crf", "train", "train", "--out", "m", "--encoding", "euc-jp").status == 0
    assert rasor("crf", "tag", "m", "words", "--encoding", "euc-jp").out == "東京\tB\n\u3000\tI\n駅\tI\nへ\tO\n\n"
    assert "\nuntyped  100.00" in rasor("crf", "evaluate", "m", "train", "--encoding", "euc-jp").out
