"""Converted checkpoints against transformers itself."""

import shutil

import numpy as np
import pytest
import tiny
import torch
import transformers
from tokenizers import Tokenizer

from rasor import RasorError, Reader
from rasor._models.pretrained import load_encoder
from rasor._models.span_model import TorchNetwork
from rasor._reading.candidates import Search
from rasor._reading.decision import decide
from rasor._reading.locate import find_model
from rasor._reading.scorer import ModelScorer
from rasor._training.setup import load_trainable

QUESTION, CONTEXT = "Where is the depot?", "Mara wrote the manual. The depot is in Bergen. The ferry sank in 1994."


def original_scores(model, path, segmented):
    """start + end logits of every span, by its characters."""
    encoding = Tokenizer.from_file(str(path / "tokenizer.json")).encode(QUESTION, CONTEXT)
    segments = {"token_type_ids": torch.tensor([encoding.type_ids])} if segmented else {}
    with torch.no_grad():
        output = model(input_ids=torch.tensor([encoding.ids]), **segments)
    tokens = [
        i for i, part in enumerate(encoding.sequence_ids) if part == 1 and CONTEXT[slice(*encoding.offsets[i])].strip()
    ]
    starts = {encoding.offsets[i][1] - len(CONTEXT[slice(*encoding.offsets[i])].lstrip()): i for i in tokens[::-1]}
    ends = {encoding.offsets[i][1]: i for i in tokens}
    return lambda start, end: float(output.start_logits[0, starts[start]] + output.end_logits[0, ends[end]])


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_a_checkpoint_ranks_spans_as_transformers_does_and_loads_back(tmp_path, architecture):
    model = tiny.write_checkpoint(tmp_path, architecture)
    score = original_scores(model, tmp_path, segmented=architecture in ("bert", "electra"))
    pairs = [(QUESTION, CONTEXT), ("Who?", CONTEXT * 3)]  # the second pads the first
    answers, _ = Reader.load(tmp_path).answer_many(pairs, top_k=25, overlap=True)
    expected = np.array([score(answer.start, answer.end) for answer in answers])
    found = np.log([answer.score for answer in answers])
    assert len(answers) == 25
    np.testing.assert_allclose(found - found[0], expected - expected[0], atol=1e-3)

    loaded = load_trainable(find_model(tmp_path))
    scorer = ModelScorer(loaded.config, loaded.splitter, TorchNetwork(loaded.model))
    [decision] = decide(scorer, [(QUESTION, [CONTEXT])], Search(25, 30, overlap=True))
    np.testing.assert_allclose(np.log([span.probability for span in decision.best(False)]), found, atol=1e-3)


def test_int8_is_smaller_and_close(tmp_path):
    tiny.write_checkpoint(tmp_path, "bert", spread=0.05, hidden_size=256, intermediate_size=256, num_hidden_layers=1)
    sizes = [(find_model(tmp_path, int8).path / "model.onnx").stat().st_size for int8 in (False, True)]
    assert sizes[1] < 0.45 * sizes[0]
    exact, rounded = (
        {
            (a.start, a.end): a.score
            for a in Reader.load(tmp_path, int8=int8).answer(QUESTION, CONTEXT, top_k=999, overlap=True)
        }
        for int8 in (False, True)
    )
    assert rounded == pytest.approx(exact, rel=0.15)


@pytest.mark.parametrize("family", ["Bert", "Roberta", "XLMRoberta", "DebertaV2"])
def test_a_saved_tokenizer_of_special_tokens_alone_is_refused(bert_encoder, tmp_path, family):
    """A program that loaded a checkpoint with no tokenizer files, and saved it again, leaves one."""
    folder = shutil.copytree(bert_encoder, tmp_path / "copy", ignore=shutil.ignore_patterns("tokenizer*"))
    getattr(transformers, f"{family}Tokenizer")().save_pretrained(folder)
    with pytest.raises(RasorError, match="has no tokenizer"):
        load_encoder(str(folder))


def test_a_checkpoint_without_an_answer_head_is_refused(bert_encoder):
    with pytest.raises(RasorError, match="not trained to extract answers"):
        Reader.load(bert_encoder)
