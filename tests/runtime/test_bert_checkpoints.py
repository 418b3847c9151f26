"""Checkpoints converted with no torch, against transformers."""

import json
import subprocess
import sys

import numpy as np
import pytest
import tiny
import torch
import transformers
from safetensors.torch import load_file, save_file

from rasor import RasorError, Reader
from rasor._reading.locate import find_model

QUESTION, TEXT = "Where is the Depot?", "Mara wrote it. The depot is in Bergen, not Zürich."
WITHOUT_TORCH = """
import sys
sys.modules.update(torch=None, transformers=None)
from rasor._reading.conversion import Job, convert
convert(Job("m", sys.argv[1], sys.argv[1], "int8", sys.argv[2]))
"""


def assert_scores_as_transformers(path):
    folder = find_model(path)
    splitter = folder.splitter()
    inputs = splitter.inputs([(splitter.split(QUESTION), splitter.split(TEXT))]) | {"width": np.array(1)}
    ids = transformers.AutoTokenizer.from_pretrained(path)(QUESTION, TEXT)["input_ids"]
    assert inputs["token_ids"].tolist() == [ids]
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(path, dtype=torch.float32).eval()
    with torch.no_grad():
        theirs = model(torch.tensor([ids]), token_type_ids=torch.tensor(inputs["segment_ids"]))
    [(scores, _, _)] = folder.network().run_all([lambda: inputs])
    passage = slice(inputs["passage_starts"][0], -1)
    expected = (theirs.start_logits + theirs.end_logits)[0, passage]
    assert scores[0, passage, 0] == pytest.approx(expected.numpy(), abs=1e-3)


def test_it_imports_neither_torch_nor_transformers(tmp_path):
    tiny.write_checkpoint(tmp_path / "in", "roberta")
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, tmp_path / "in", tmp_path / "out"], check=True)
    assert Reader.load(tmp_path / "out").answer(QUESTION, TEXT) == Reader.load(tmp_path / "in", int8=True).answer(
        QUESTION, TEXT
    )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_in_shards(tmp_path, dtype):
    model = tiny.write_checkpoint(tmp_path, "electra")
    (tmp_path / "model.safetensors").unlink()
    model.to(dtype).save_pretrained(tmp_path, max_shard_size="20KB")
    assert_scores_as_transformers(tmp_path)


@pytest.mark.parametrize("lower_case", [True, False])
def test_an_early_bert_with_a_word_list_and_tensorflows_names(tmp_path, lower_case):
    tiny.write_checkpoint(tmp_path, "bert")
    vocabulary = tiny.tokenizer("wordpiece").get_vocab()
    words = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *sorted(vocabulary, key=vocabulary.get)[4:-1], "[MASK]"]
    (tmp_path / "vocab.txt").write_text("\n".join(words), encoding="utf-8")
    (tmp_path / "tokenizer.json").unlink()
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": lower_case}))
    weights = load_file(tmp_path / "model.safetensors")
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weights[name] for name in weights
    }
    save_file(renamed, tmp_path / "model.safetensors", {"format": "pt"})
    assert_scores_as_transformers(tmp_path)


def test_an_early_roberta_with_a_vocabulary_and_merges(tmp_path):
    tiny.write_checkpoint(tmp_path, "roberta")
    tiny.tokenizer("bpe").model.save(str(tmp_path))
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (tmp_path / name).unlink()
    assert_scores_as_transformers(tmp_path)


def test_a_missing_weight_is_named(tmp_path):
    tiny.write_checkpoint(tmp_path, "bert")
    weights = load_file(tmp_path / "model.safetensors")
    del weights["bert.encoder.layer.2.output.dense.bias"]
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(RasorError, match=r"lacks 'encoder\.layer\.2"):
        Reader.load(tmp_path)
