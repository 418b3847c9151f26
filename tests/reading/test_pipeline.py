import itertools
import pickle
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import tiny
import torch
import transformers

from rasor import RasorError, RasorWarning, Reader, pipeline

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
        ask(iter(ROWS)),
        ask(np.array(ROWS)),
        ask(question=np.array([WHERE, WHO]), context=TEXT),
        ask(question=np.array([WHERE, WHO]), context=np.array([TEXT, TEXT])),
        ask({"question": [WHERE, WHO], "context": [TEXT, TEXT]}),
        ask([SimpleNamespace(question_text=asked, context_text=TEXT) for asked in (WHERE, WHO)]),  # SquadExample
        ask(X=ROWS),
        ask.predict(ROWS),
        ask.transform(ROWS),
    ):
        assert [result["answer"] for result in results] == ["Oslo", "Mara"]


def test_one_row_of_a_generator_a_dataset_or_columns_is_not_unwrapped(ask):
    dataset = torch.utils.data.Subset(ROWS, [0])
    for rows in ((row for row in ROWS[:1]), dataset, {"question": [WHERE], "context": [TEXT]}):
        assert list(ask(rows)) == [ask(ROWS[0])]


def test_a_generator_is_read_no_further_than_its_results(ask):
    numbers = itertools.count()
    results = ask(ROWS[number % 2] for number in numbers)
    assert [result["answer"] for result in itertools.islice(results, 3)] == ["Oslo", "Mara", "Oslo"]
    assert next(numbers) == 3


def test_a_generators_results_also_serve_as_a_list(ask):
    results, expected = ask(row for row in ROWS), [ask(row) for row in ROWS]
    assert next(iter(results)) == expected[0]
    assert (len(results), results[1], results[:1], list(results)) == (2, expected[1], expected[:1], expected)
    assert pickle.loads(pickle.dumps(results)) == results == expected


def test_the_factory_takes_the_loading_arguments_of_transformers(ask, tiny_model):
    loading = {"token": False, "use_fast": True, "torch_dtype": torch.float16, "trust_remote_code": False}
    loading |= {"dtype": "auto", "revision": "main", "config": None, "feature_extractor": None, "framework": "pt"}
    for model_kwargs in ({}, {"low_cpu_mem_usage": True, "device_map": "cpu"}):
        assert pipeline(model=str(tiny_model), model_kwargs=model_kwargs, **loading)(ROWS) == ask(ROWS)
    with pytest.raises(RasorError, match="subfolder"):
        pipeline(model=tiny_model, model_kwargs={"subfolder": "other"})
    with pytest.warns(RasorWarning, match="reads with its own"):
        pipeline(model=tiny_model, tokenizer="owner/name")


def test_a_pickle_keeps_the_options_and_the_folder_but_no_token(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tiny_model.parent)
    ask = pipeline(model=tiny_model.name, top_k=3, token="secret")
    stored = pickle.dumps(ask)
    monkeypatch.chdir(tmp_path)
    assert b"secret" not in stored
    assert pickle.loads(pickle.dumps(pickle.loads(stored)))(WHERE, TEXT) == ask(WHERE, TEXT)
    assert len(ask(WHERE, TEXT)) == 3


def test_a_checkpoint_with_no_tokenizer_reads_with_the_named_one(tmp_path):
    tiny.write_checkpoint(whole := tmp_path / "whole", "bert")
    bare = shutil.copytree(whole, tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*"))
    expected = pipeline(model=whole)(ROWS)
    for tokenizer in (str(whole), transformers.AutoTokenizer.from_pretrained(whole)):
        ask = pipeline(model=bare, tokenizer=tokenizer)
        assert ask(ROWS) == pickle.loads(pickle.dumps(ask))(ROWS) == expected
    for load in (Reader.load, lambda path: pipeline(model=path), lambda path: pipeline(model=path, tokenizer=path)):
        with pytest.raises(RasorError, match="has no tokenizer files"):
            load(bare)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tiny.tokenizer("bpe")).save_pretrained(tmp_path / "other")
    with pytest.raises(RasorError, match="the one that it was trained with"):
        pipeline(model=whole, tokenizer=tmp_path / "other")


def test_a_model_and_a_tokenizer_are_used_as_they_are_in_memory(tmp_path):
    tiny.write_checkpoint(tmp_path / "before", "bert")
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(tmp_path / "before")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "before")
    before = pipeline(model=tmp_path / "before")(ROWS)
    assert pipeline(model=model)(ROWS) == before
    model.qa_outputs.weight.data.neg_()
    tokenizer.backend_tokenizer.normalizer.lowercase = False
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "after")
    ask = pipeline(model=model, tokenizer=tokenizer)
    assert ask(ROWS) == pickle.loads(pickle.dumps(ask))(ROWS) == pipeline(model=tmp_path / "after")(ROWS) != before
    with pytest.raises(RasorError, match="cannot set do_lower_case"):
        pipeline(model=model, tokenizer=(str(tmp_path / "before"), {"do_lower_case": False}))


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
