"""The weights that training starts from, made from three public models."""

import json
from pathlib import Path

import numpy as np
import regex
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from rasor._models.judge_model import JudgeModel

# Both were tuned from DeBERTa-v3-xsmall, so their mean is a model too. One tells a contradiction from silence, and
# the other knows topics and long premises.
_ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"
_TOPICS = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33", "262ae02f29173eec1c250f90804dc7edc677dcff"
_YES_NO_SILENT = [1, 0, 2]  # among the first model's labels
_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_MARKS, _COMMONEST_PIECES, _LEAST_USES, _VECTOR_WIDTH = 4, 36_000, 12, 128
_COMMON = 8e-5  # a word with this share of running text weighs a half
_ALWAYS_KEPT = regex.compile(r"▁?[\p{Latin}\p{P}\p{Sc}\p{Sm}\d]|▁?\d\d")  # so that any word can still be spelled


def _file(model: tuple[str, str], name: str) -> Path:
    return Path(hf_hub_download(model[0], name, revision=model[1]))


def cut_base(sample: list[str]) -> tuple[JudgeModel, Tokenizer]:
    """With a third of the vocabulary: the commonest pieces, and those that these texts use."""
    whole = Tokenizer.from_file(str(_file(_ENTAILMENT, "tokenizer.json")))
    whole.no_padding()
    whole.no_truncation()
    stored = json.loads(whole.to_str())
    pieces = stored["model"]["vocab"]
    uses = np.bincount([token for text in sample for token in whole.encode(text).ids], minlength=len(pieces))
    kept = [
        number
        for number, (piece, _) in enumerate(pieces)
        if number < _COMMONEST_PIECES or uses[number] >= _LEAST_USES or _ALWAYS_KEPT.fullmatch(piece)
    ]
    stored["model"]["vocab"] = [pieces[number] for number in kept]
    for mark in stored["model"]["vocab"][:_MARKS]:
        mark[0] = f"{mark[0]} "  # no piece holds a space, so "[SEP]" in a document stays text
    stored["added_tokens"], stored["post_processor"] = [], None

    first, second = (load_file(_file(model, "model.safetensors")) for model in (_ENTAILMENT, _TOPICS))
    mean = {
        name.removeprefix("deberta."): (first[name] + weights.float()) / 2
        for name, weights in second.items()
        if name.startswith("deberta.")
    }
    mean["embeddings.word_embeddings.weight"] = mean["embeddings.word_embeddings.weight"][kept]
    model = JudgeModel(len(kept))
    model.encoder.load_checkpoint(mean)
    kinds = "weight", "bias"
    model.pool.load_state_dict({kind: first[f"pooler.dense.{kind}"] for kind in kinds})
    model.verdicts.load_state_dict({kind: first[f"classifier.{kind}"][_YES_NO_SILENT] for kind in kinds})
    torch.nn.init.zeros_(model.evidence.weight)
    return model, Tokenizer.from_str(json.dumps(stored))


@torch.no_grad()
def token_vectors(tokenizer: Tokenizer) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's embedding as a sentence of its own, as Model2Vec makes them, and its weight by its rarity."""
    pieces, log_shares = zip(*json.loads(tokenizer.to_str())["model"]["vocab"], strict=True)
    words, rows = np.unique([piece.lstrip("▁").lower() for piece in pieces], return_inverse=True)
    encoded = AutoTokenizer.from_pretrained(_EMBEDDER)(words.tolist())["input_ids"]
    embedder, lengths = AutoModel.from_pretrained(_EMBEDDER), np.array([len(ids) for ids in encoded])
    vectors = torch.zeros(len(words), embedder.config.hidden_size)
    for length in np.unique(lengths):
        for batch in torch.from_numpy(np.flatnonzero(lengths == length)).split(256):
            vectors[batch] = embedder(torch.tensor([encoded[row] for row in batch]))[0].mean(1)
    vectors = torch.nn.functional.normalize(vectors)
    vectors -= vectors.mean(0)
    reduced = (vectors @ torch.linalg.eigh(vectors.T @ vectors)[1][:, -_VECTOR_WIDTH:]).numpy()
    shares = np.bincount(rows, np.exp(log_shares))[rows]
    table = np.rint(127 * reduced / np.abs(reduced).max(axis=1, keepdims=True)).astype(np.int8)
    return table[rows], (_COMMON / (_COMMON + shares)).astype(np.float32)
