import json
import math
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from rasor._cli.main import main
from rasor.crf import CRF, FeatureCRF

CITIES = [["Rome"], ["New", "York"], ["Oslo"], ["San", "José"]]
SENTENCES = [
    [("fly", "O"), (word, "O"), *((part, f"{'I' if i else 'B'}-{word}") for i, part in enumerate(city)), ("now", "O")]
    for word in ("to", "from")
    for city in CITIES
]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs `rasor crf` in a folder that holds data.txt and the model m, trained on it."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["rasor", "crf", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return err if status else json.loads(out) if "--json" in arguments else out

    monkeypatch.chdir(tmp_path)
    write("data.txt", "\n\n".join("\n".join(map(" ".join, sentence)) for sentence in SENTENCES))
    run("train", "data.txt", "--out", "m", "--dev", "data.txt")
    return run


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")


def test_evaluate_counts_entities_in_percent(run):
    write("test.txt", "fly O\nto O\nRome B-to\n\nfly O\nto O\nNew B-to\nYork B-to\n")
    report = run("evaluate", "m", "test.txt", "--json")
    assert [report[key] for key in ("precision", "recall", "f1")] == pytest.approx([50, 100 / 3, 40])
    assert run("evaluate", "m", "test.txt").splitlines()[-2].split() == ["all", "50.00", "33.33", "40.00", "3"]


def test_other_labels_are_scored_by_token_and_keep_their_names(run):
    write("pos.txt", "dogs NOUN\nbark VERB\noh INTJ\n")
    run("train", "pos.txt", "--out", "m")
    report = run("evaluate", "m", "pos.txt", "--json")
    assert (report["unit"], list(report["types"]), report["f1"]) == ("token", ["INTJ", "NOUN", "VERB"], 100)
    assert run("tag", "m", "--text", "dogs bark") == "dogs\tNOUN\nbark\tVERB\n\n"


def test_raw_text_gives_offsets_and_confidence(run):
    text = "fly  to New\tYork now"
    [report] = run("tag", "m", "--text", text, "--json", "--nbest", "2")
    confidence = CRF.load("m").entity_probability(report["tokens"], 2, 4, "to")
    assert report["entities"] == [{"text": "New\tYork", "type": "to", "start": 8, "end": 16, "confidence": confidence}]
    assert [len(report["nbest"]), report["nbest"][0]["labels"]] == [2, report["labels"]]
    write("raw.txt", f"fly from Oslo now\n\n{text}\n")
    rows = [line.split("\t") for line in run("tag", "m", "raw.txt").splitlines()]
    assert [row[:4] + row[5:] for row in rows] == [
        ["1", "9", "13", "from", "Oslo"],
        ["3", "8", "16", "to", "New York"],
    ]


def test_columns_get_one_more_with_or_without_labels(run):
    assert run("tag", "m", "data.txt").startswith("fly\tO\tO\nto\tO\tO\nRome\tB-to\tB-to\nnow\tO\tO\n\n")
    write("words.txt", "\x1b[31m\nto\nOslo\nnow\n")
    assert run("tag", "m", "words.txt") == "\ufffd[31m\tO\nto\tO\nOslo\tB-to\nnow\tO\n\n"


def test_the_reasons_for_a_label_add_up_to_its_lead(run):
    write("template", "U0:%x[0,0]\nU1:%x[-1,0]\nB1:%x[-1,0]\nB\n")
    run("train", "data.txt", "--out", "m", "--template", "template", "--all-possible-states")
    crf = CRF.load("m").set_params(constraints=None)
    tokens = run("inspect", "m", "data.txt", "--sentence", "2", "--top", "99", "--json")["tokens"]
    words, labels = [token["token"] for token in tokens], [token["label"] for token in tokens]
    assert list(zip(words, labels, strict=True)) == SENTENCES[1]
    for i, token in enumerate(tokens):
        lead = crf.log_score(words, labels) - crf.log_score(words, [*labels[:i], token["rival"], *labels[i + 1 :]])
        assert math.fsum(reason["weight"] for reason in token["reasons"]) == pytest.approx(lead)
    assert "York: I-to" in run("inspect", "m", "--text", "fly to New York")


def test_inspect_ranks_the_weights(run):
    weights = {name: w for (name, label), w in CRF.load("m").state_features_.items() if label == "B-to"}
    features = run("inspect", "m", "--label", "B-to", "--top", "3", "--json")["features"]
    assert [abs(feature["weight"]) for feature in features] == sorted(map(abs, weights.values()), reverse=True)[:3]
    assert "Strongest transitions" in run("inspect", "m")


def test_a_warm_start_on_partly_labelled_data(run):
    write("more.txt", "fly ?\non O\nMonday B-day\n")
    run("train", "more.txt", "--out", "m", "--warm-start", "m", "--unknown-label", "?")
    assert CRF.load("m").classes_ == ["O", "B-to", "I-to", "B-from", "I-from", "B-day"]


def test_the_model_remembers_its_columns(run):
    write("wide.txt", "1 dogs NOUN B-NP\n2 bark VERB B-VP\n")
    run("train", "wide.txt", "--out", "m", "--columns", "1", "--label-column", "2")
    assert list(run("evaluate", "m", "wide.txt", "--json")["types"]) == ["NOUN", "VERB"]
    run("train", "wide.txt", "--out", "m")
    assert "train with --columns 0" in run("tag", "m", "--text", "dogs", status=2)
    write("raw.txt", "the dogs bark at night\n")
    assert "train with --columns 0" in run("tag", "m", "raw.txt", status=2)


def test_unlabelled_columns_are_not_taken_for_raw_text(run):
    write("pos.txt", "fly VB\nto TO\nOslo NNP\nnow RB\n\n" * 2)
    assert [report["tokens"] for report in run("tag", "m", "pos.txt", "--json")] == [["fly", "to", "Oslo", "now"]] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train data.txt --out data.txt", "would overwrite an input"),
        ("train data.txt --out .", "it is a folder"),
        ("train data.txt --out nowhere/m", "cannot write"),
        ("train data.txt --out m --label-column 5", "has no column '5'"),
        ("train missing --out m", "cannot read missing"),
        ("tag data.txt m", "not a rasor CRF model"),
        ("tag m", "either DATA or --text"),
        ("inspect m data.txt --sentence 9", "has 8 sentences"),
        ("inspect m --label X", "no label 'X'"),
    ],
)
def test_a_mistake_gives_one_line_and_changes_no_file(run, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    [line] = run(*arguments.split(), status=2).splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("kind", ["labels", "link", "other weights", "feature functions", "pickle"])
def test_train_replaces_no_file_but_a_model_and_says_so_before_it_reads_the_data(run, kind):
    write("labels.jsonl", '{"text": "to Rome", "label": [[3, 7, "to"]]}\n')
    {
        "labels": lambda: Path("labels.jsonl").rename("out"),
        "link": lambda: Path("out").symlink_to("labels.jsonl"),
        "other weights": lambda: save_file({"weights": np.ones(3)}, "out", {"format": "pt"}),
        "feature functions": lambda: FeatureCRF([], ["O"]).save("out"),
        "pickle": lambda: Path("out").write_bytes(pickle.dumps(CRF.load("m"))),
    }[kind]()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for data in "data.txt", "missing.txt":
        [line] = run("train", data, "--out", "out", status=2).splitlines()
        assert "out already holds something other than a CRF model" in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_train_replaces_an_earlier_model_or_an_empty_file(run):
    write("pos.txt", "dogs NOUN\nbark VERB\n")
    write("empty", "")
    for out in "m", "empty":
        run("train", "pos.txt", "--out", out)
        assert CRF.load(out).classes_ == ["NOUN", "VERB"]


def test_the_command_module_loads_no_heavy_library():
    check = "import sys, rasor._cli.crf; print(sorted({'numpy', 'numba', 'sklearn'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "[]"
