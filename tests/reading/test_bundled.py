"""The models that ship in the package."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import tiny

from rasor import RasorWarning, Reader, pipeline
from rasor._models.span_model import TorchNetwork
from rasor._reading.candidates import Search
from rasor._reading.decision import decide
from rasor._reading.locate import BUNDLED, find_model
from rasor._reading.scorer import ModelScorer
from rasor._training.setup import load_trainable

REFERENCES = json.loads(Path(__file__).with_name("bundled_answers.json").read_text(encoding="utf-8"))
FERRY = "From where does the ferry leave?", "The ferry leaves from Oslo."
KETTLE = "When is the rent due?", "The kettle is red."
MANUAL = "Who wrote the manual?", "Mara wrote the manual in May."


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def place(answers):
    return answers[0].text, answers[0].start, answers[0].end


def in_pytorch(name):
    loaded = load_trainable(find_model(name))
    return ModelScorer(loaded.config, loaded.splitter, TorchNetwork(loaded.model))


@pytest.mark.parametrize(("name", "tolerance"), [("paper", 0.002), ("fast", 0.08)])  # int8 sums differ by CPU
def test_stored_answers_in_onnx_and_loaded_back_into_pytorch(name, tolerance):
    """A row holds two answers where they tie so nearly that int8 rounding, and so the CPU, picks between them."""
    scorer, reader = in_pytorch(name), Reader.load(name)
    for row in REFERENCES:
        question, context, stored = row["question"], row["context"], row[name]
        [answer] = reader.answer(question, context)
        [decision] = decide(scorer, [(question, [context])], Search(1, 30))
        [span] = decision.best(allow_no_answer=False)
        for text, score in (answer.text, answer.score), (context[span.start : span.end], span.probability):
            assert text in stored
            assert score == pytest.approx(stored[text], abs=tolerance)


@pytest.mark.parametrize(("name", "megabytes"), [("paper", 6), ("fast", 40), ("languages", 50)])
def test_size(name, megabytes):
    assert sum(path.stat().st_size for path in (BUNDLED / name).iterdir()) <= megabytes * 1e6


def test_the_default_model_needs_no_network(tmp_path):
    command = [sys.executable, "-m", "rasor", "ask", FERRY[0], "--text", FERRY[1], "--json"]
    output = subprocess.check_output(command, env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)})
    assert [(row["text"], row["start"], row["end"]) for row in json.loads(output)] == [("Oslo", 22, 26)]


def test_plain_questions(reader):
    assert place(reader.answer("Where is the depot?", "The depot is in Rotterdam.")) == ("Rotterdam", 16, 25)
    assert place(reader.answer("Where did Ada move?", "Ada  moved\n\n\nto Turin.")) == ("Turin", 16, 21)
    assert place(reader.answer("Who left?", "Tom met Ann. Later, Tom left.")) == ("Tom", 20, 23)


def test_special_tokens_in_a_passage_are_read_as_text(reader):
    assert reader.answer(MANUAL[0], "[SEP] [CLS] " + MANUAL[1])[0].text == "Mara"
    texts = [f"It says {text}. {MANUAL[1]}" for text in ("[SEP]", "[ SEP ]")]
    [exact], [spaced] = (reader.answer(MANUAL[0], text) for text in texts)
    assert (exact.text, exact.score) == ("Mara", pytest.approx(spaced.score, abs=1e-3))  # pooling counts the spaces
    [exact], [spaced] = (reader.answer(MANUAL[0], text, overlap=True) for text in texts)
    assert (exact.text, exact.score) == ("Mara", spaced.score)


@pytest.mark.parametrize("gap", ["\n\n", "\n", " "])
def test_a_lone_word_before_a_name_is_not_part_of_it(reader, gap):
    assert reader.answer(MANUAL[0], f"Blue.{gap}{MANUAL[1]}")[0].text == "Mara"


@pytest.mark.parametrize("place", [0, 1])
def test_a_short_document_does_not_outrank_the_answer(reader, place):
    documents = ["Blue."]
    documents.insert(place, MANUAL[1])
    [answer] = reader.answer(MANUAL[0], documents)
    assert (answer.text, answer.document) == ("Mara", place)


def test_an_answer_after_many_windows_alone_or_batched(reader):
    long = FERRY[0], "Nothing here. " * 500 + FERRY[1]
    alone = reader.answer(*long, allow_no_answer=True)
    assert place(alone) == ("Oslo", 7022, 7026)
    assert list(reader.answer_many([MANUAL, long], allow_no_answer=True))[1] == alone


def test_a_repeated_answer_does_not_cause_abstention(reader):
    assert reader.answer(FERRY[0], [FERRY[1]] * 30, allow_no_answer=True)[0].text == "Oslo"


@pytest.mark.parametrize(
    "text", ["Prom wypływa z Oslo każdego ranka i wraca dopiero wieczorem.", "渡轮每天早上从奥斯陆出发。"]
)
def test_another_language_gets_a_warning(reader, rasor, text):
    for ask in (reader.answer, pipeline()):
        with pytest.warns(RasorWarning, match="which this model did not learn"):
            ask(FERRY[0], text)
    assert "which this model did not learn" in rasor("ask", FERRY[0], "--text", text).err


@pytest.mark.xfail(reason="it scores about 0.17, just under the threshold")
def test_a_question_on_another_subject_is_hopeless(reader):
    assert reader.answer("Who won the race?", KETTLE[1])[0].score < 0.1


def test_every_way_in_abstains(reader, rasor, tmp_path):
    assert reader.answer(*KETTLE)[0].score < 0.1
    assert reader.answer(*KETTLE, allow_no_answer=True) == []
    assert pipeline()(*KETTLE, handle_impossible_answer=True)["answer"] == ""
    assert pipeline()(*FERRY, handle_impossible_answer=True)["answer"] == "Oslo"
    assert rasor("ask", KETTLE[0], "--text", KETTLE[1]).out.startswith("No answer")
    assert len(json.loads(rasor("ask", KETTLE[0], "--text", KETTLE[1], "--always-answer", "--json").out)) == 1
    paragraph = {"context": KETTLE[1], "qas": [{"id": "q", "question": KETTLE[0], "answers": []}]}
    data = tiny.write_json(tmp_path / "a.json", {"data": [{"paragraphs": [paragraph]}]})
    rasor("predict", data, "--out", tmp_path / "p.json", "--allow-no-answer")
    assert json.loads((tmp_path / "p.json").read_text()) == {"q": ""}
    assert json.loads(rasor("evaluate", data, "--allow-no-answer", "--json").out)["f1"] == 100


@pytest.mark.parametrize(
    ("question", "text", "right"),
    [
        ("How many sick days do I get?", "Employees get 25 days of paid holiday a year.", None),
        ("What is the phone number?", "Our office is at 12 Mill Street, Leeds, LS1 4AP.", None),
        ("Who is the spouse?", "Name: Ivo Lang\nSpouse:\nEmergency contact: Maria Lopez", None),
        ("What is the policy number?", "Policy number: PX-99812\nSpouse:\nEmergency contact: Maria Lopez", "PX-99812"),
    ],
)
def test_near_misses_and_forms(reader, question, text, right):
    assert [each.text for each in reader.answer(question, text, allow_no_answer=True)] == [right] * bool(right)


def test_copies_never_lower_a_score(reader):
    scores = [
        reader.answer("Where does the boat go?", ["The ferry leaves for Oslo."] * count)[0].score
        for count in (1, 2, 10)
    ]
    assert scores == sorted(scores)
