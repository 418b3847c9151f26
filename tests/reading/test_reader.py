"""The rules on offsets, ranking, batches and threads, under every kind of tokenizer."""

import itertools
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import tiny

from rasor import RasorError, RasorWarning, Reader
from rasor._runtime.tokens import SubwordSplitter

QUESTION = "Where is the depot?"
DEPOT = "Mara wrote the manual. The depot is in Oslo. The ferry sank in 1994."
LONG = " ".join(article["paragraphs"][0]["context"] for article in tiny.squad(45)["data"])


@pytest.fixture(scope="module", params=["words", "bert", "roberta", "xlm-roberta"])
def reader(request, tmp_path_factory):
    if request.param == "words":
        return Reader.load(request.getfixturevalue("tiny_model"))
    path = tmp_path_factory.mktemp(request.param)
    tiny.write_checkpoint(path, request.param)
    return Reader.load(path)


def every_answer(reader, text):
    return reader.answer(QUESTION, text, top_k=10_000, overlap=True)


def places(answers):
    return [(answer.document, answer.start, answer.end) for answer in answers]


@pytest.mark.parametrize(
    "text",
    ["Ada  moved\n\n\nto Turin.", " 🚀🚀 İstanbul cafe\u0301 ǅ ﬁne\r\nStraße\t", "a \ud83d b\x00c", "x <s> y </s> z"],
    ids=range(4),
)
def test_offsets_refer_to_the_text_as_given(reader, text):
    answers = every_answer(reader, text)
    assert len(answers) > 3
    for answer in answers:
        assert text[answer.start : answer.end] == answer.text == answer.text.strip()
        assert answer.text in answer.sentence


def test_the_candidates_are_exactly_the_spans_of_whole_words(reader):
    text = "The depot is  in Rotterdam."
    words = list(re.finditer(r"\w+|\S", text))
    expected = {(0, a.start(), b.end()) for i, a in enumerate(words) for b in words[i : i + 3]}
    answers = reader.answer(QUESTION, text, top_k=99, overlap=True, max_answer_words=3)
    assert sorted(places(answers)) == sorted(expected)
    assert sum(answer.score for answer in answers) <= 1 + 1e-9


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        ("Books\n\nMara wrote", False),
        ("Books \r\n\r\n  Mara wrote", False),
        ("Books.\n\nMara wrote", False),
        ("## Books\nMara wrote", False),
        ("Books\nMara wrote", True),
        ("Books,\n\nMara wrote", True),
        ("Books\n\n\nby Mara", True),
    ],
    ids=range(7),
)
def test_an_answer_lies_in_one_paragraph(reader, text, joined):
    texts = [answer.text for answer in every_answer(reader, text)]
    assert {"Books", "Mara"} <= set(texts)
    assert any("Books" in each and "Mara" in each for each in texts) == joined


@pytest.mark.parametrize("kind", ["wordpiece", "bpe"])
def test_each_chinese_character_can_start_and_end_an_answer(kind):
    tokens = SubwordSplitter(tiny.tokenizer(kind)).split("他去北京。")
    assert tokens.starts[tokens.opens].tolist() == [0, 1, 2, 3, 4]
    assert tokens.ends[tokens.closes].tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("kind", ["wordpiece", "bpe"])
def test_special_tokens_in_a_text_are_text(kind):
    assert not set(SubwordSplitter(tiny.tokenizer(kind)).split("a <s> b </s> <pad>").values) & {0, 1, 2}


def test_top_k_across_windows(reader):
    ten = reader.answer(QUESTION, LONG, top_k=10)
    assert len(ten) == 10
    assert all(a.end <= b.start or b.end <= a.start for a, b in itertools.combinations(ten, 2))
    assert [answer.score for answer in ten] == sorted((answer.score for answer in ten), reverse=True)
    assert sum(answer.score for answer in ten) <= 1
    assert reader.answer(QUESTION, LONG, top_k=3) == ten[:3]


def test_batched_equals_single_and_blank_text_has_no_answer(reader):
    pairs = [(QUESTION, DEPOT), ("Who?", ""), ("Who wrote the manual?", LONG), ("Who?", " \n\u200b"), ("Who?", [])]
    batched = list(reader.answer_many(pairs, top_k=2))
    assert [len(answers) for answers in batched] == [2, 0, 2, 0, 0]
    for pair, answers in zip(pairs, batched, strict=True):
        alone = reader.answer(*pair, top_k=2)
        assert [answer.score for answer in answers] == pytest.approx([answer.score for answer in alone], rel=1e-3)
    assert places(batched[0]) == places(reader.answer(*pairs[0], top_k=2))


def test_answer_many_is_lazy(reader):
    assert next(reader.answer_many(itertools.repeat((QUESTION, "Oslo"))))[0].text == "Oslo"


def test_the_order_of_documents_does_not_matter(reader):
    [first], [second] = reader.answer(QUESTION, ["Blue.", DEPOT]), reader.answer(QUESTION, [DEPOT, "Blue."])
    assert (first.text, first.document, first.score) == (second.text, 1 - second.document, pytest.approx(second.score))


def test_a_long_question_is_shortened_with_a_warning(reader):
    with pytest.warns(RasorWarning, match="shortened"):
        assert len(reader.answer("where " * 600, DEPOT)) == 1


def test_threads_and_pickling_change_nothing(reader):
    texts = [LONG[start : start + 300] for start in range(0, 1600, 100)]
    serial = [reader.answer(QUESTION, text) for text in texts]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: reader.answer(QUESTION, text), texts)) == serial
    assert pickle.loads(pickle.dumps(reader)).answer(QUESTION, texts[0]) == serial[0]


@pytest.mark.parametrize(
    ("question", "context", "options", "cause"),
    [
        (" ", DEPOT, {}, "question is empty"),
        (None, DEPOT, {}, "as a string"),
        (QUESTION, b"bytes", {}, "not bytes"),
        (QUESTION, DEPOT, {"top_k": 0}, "top_k"),
        (QUESTION, DEPOT, {"max_answer_words": 1.5}, "max_answer_words"),
    ],
    ids=range(5),
)
def test_bad_arguments_are_named(tiny_model, question, context, options, cause):
    with pytest.raises(RasorError, match=cause):
        Reader.load(tiny_model).answer(question, context, **options)


def test_importing_is_light_and_answering_needs_no_torch(tiny_model):
    program = f"""
import sys, rasor
assert not {{"numpy", "onnxruntime"}} & set(sys.modules)
print(rasor.Reader.load({str(tiny_model)!r}).answer({QUESTION!r}, {DEPOT!r})[0].text)
assert not {{"torch", "transformers", "onnx"}} & set(sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "Oslo\n"
