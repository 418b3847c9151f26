import pytest
import tiny

from rasor import pipeline

WHERE, WHO = "Where is the depot?", "Who wrote the manual?"
TEXT = "Mara wrote the manual. The depot is in Oslo. The ferry sank in 1994."
ROWS = [{"question": WHERE, "context": TEXT}, {"question": WHO, "context": TEXT}]


@pytest.fixture(scope="module")
def ask(tiny_model):
    return pipeline("question-answering", model=str(tiny_model), tokenizer=str(tiny_model), device=-1)


def test_one_question_gives_one_dict(ask):
    result = ask(question=WHERE, context=TEXT)
    assert result == {"score": pytest.approx(1, abs=0.2), "start": 39, "end": 43, "answer": "Oslo"}
    assert result == ask(WHERE, TEXT) == ask(ROWS[0]) == ask(ROWS[:1]) == ask(question=[WHERE], context=TEXT)


def test_every_way_to_give_a_batch(ask):
    for results in (
        ask(question=[WHERE, WHO], context=TEXT),
        ask(question=[WHERE, WHO], context=[TEXT, TEXT], batch_size=2),
        ask(ROWS),
        ask(*ROWS),
        ask(row for row in ROWS),
    ):
        assert [result["answer"] for result in results] == ["Oslo", "Mara"]


def test_top_k_and_the_length_limit(ask):
    first, second = ask(ROWS, top_k=5, max_answer_len=1)
    assert len(first) == len(second) == 5
    assert all(" " not in result["answer"] for result in first)
    assert ask(ROWS, top_k=3, max_answer_len=1)[0] == first[:3]


def test_equal_texts_pool_their_scores(ask):
    results = ask(question=WHERE, context="Oslo oslo", top_k=9)
    assert sorted(result["answer"].lower() for result in results) == ["oslo", "oslo oslo"]
    assert sum(result["score"] for result in results) == pytest.approx(1)


def test_a_window_that_the_caller_sets_is_not_cut_shorter():
    ask = pipeline("question-answering")
    text = "The ferry sank in 1994. " * 90 + TEXT
    assert ask(WHERE, text, max_seq_len=384)["score"] != ask(WHERE, text)["score"]


def test_window_options_take_effect(ask):
    small = ask(question=WHERE, context=TEXT * 4, max_seq_len=24, doc_stride=8, max_answer_len=3)
    assert small["answer"] == "Oslo"
    assert small["score"] != ask(question=WHERE, context=TEXT * 4, max_answer_len=3)["score"]
    with pytest.raises(ValueError, match="doc_stride"):
        ask(question=WHERE, context=TEXT, max_seq_len=24, doc_stride=24)


def test_align_to_words(tmp_path):
    tiny.write_checkpoint(tmp_path, "bert")
    ask = pipeline(model=tmp_path, top_k=9)
    assert ask(WHERE, "Bergen")["answer"] == "Bergen"
    assert {result["answer"] for result in ask(WHERE, "Bergen", align_to_words=False)} == {"Ber", "gen", "Bergen"}


def test_bad_input_raises_what_transformers_raised(ask):
    for question, context in [("", TEXT), (None, TEXT), (WHERE, ""), (WHERE, None), ([WHERE, WHO], [TEXT])]:
        with pytest.raises(ValueError, match=r"empty|equally many"):
            ask(question=question, context=context)
    with pytest.raises(KeyError):
        ask({"question": WHERE})
    with pytest.raises(ValueError, match="summarization"):
        pipeline("summarization")
