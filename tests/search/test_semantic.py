"""Embeddings, with a small random checkpoint in the model's place."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
import tiny
import torch
import transformers
from document_files import filler, write_text

from rasor import Document, Index, RasorError
from rasor._search import embedder, semantic
from rasor._search.bm25 import bm25

TEXTS = ["Mara wrote the manual in May.", "The ferry leaves from Oslo.", "Tom [SEP] found it. " * 200, "Blue."]


@pytest.fixture(scope="module", autouse=True)
def checkpoint(tmp_path_factory):
    tiny.write_checkpoint(path := tmp_path_factory.mktemp("embedder"), "bert", head=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedder, "MODEL", str(path))
        patch.setattr(embedder, "MOST_TOKENS", 40)
        yield path


def embed(texts):
    return embedder.open_embedder(embedder.MODEL)(texts)


def test_an_embedding_is_the_mean_of_the_states_that_transformers_computes(checkpoint):
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint, split_special_tokens=True)
    model = transformers.AutoModel.from_pretrained(checkpoint).eval()
    with torch.no_grad():
        inputs = [tokenizer(text, truncation=True, max_length=40, return_tensors="pt") for text in TEXTS]
        means = torch.cat([model(**each).last_hidden_state.mean(dim=1) for each in inputs])
    assert embed(TEXTS) == pytest.approx(torch.nn.functional.normalize(means).numpy(), abs=0.01)


def test_a_hits_score_fuses_keywords_and_meaning(tmp_path):
    texts, query = [TEXTS[0], TEXTS[1], TEXTS[3]], "Who wrote it?"
    index = Index.build(map(Document, texts), tmp_path, semantic=True)
    fused = np.exp(bm25(index._store, query) + semantic.WEIGHT * embed(texts) @ embed([query])[0])
    scores = {hit.text: hit.score for hit in index.search(query)}
    assert scores == pytest.approx(dict(zip(texts, fused / fused.sum(), strict=True)), rel=0.1)


def test_a_rerun_embeds_only_new_text_and_equals_a_fresh_build(rasor, tmp_path, monkeypatch):
    first, second = (
        write_text(tmp_path / "docs" / name, text) for name, text in [("a.txt", filler(4)), ("b.txt", "B.")]
    )
    assert rasor("index", tmp_path / "docs", "--out", tmp_path / "index", "--semantic").status == 0
    write_text(first, filler(4) + "New words.")
    second.rename(second.with_name("c.txt"))
    seen, call = [], embedder.Embedder.__call__
    monkeypatch.setattr(embedder.Embedder, "__call__", lambda self, texts: seen.extend(texts) or call(self, texts))
    again = Index.build(tmp_path / "docs", tmp_path / "index", semantic=True)
    assert seen == ["New words."]
    assert (again._store.vectors == Index.build(tmp_path / "docs", tmp_path / "new", True)._store.vectors).all()


def test_embeddings_are_remembered_and_an_index_cannot_name_its_own_model(tmp_path):
    Index.build(Document("Blue."), tmp_path, semantic=True).close()
    with closing(sqlite3.connect(tmp_path / "rasor-index.sqlite")) as database, database:
        database.execute("UPDATE embedder SET name = 'someone/else'")
    with pytest.raises(RasorError, match="another model"):
        Index.open(tmp_path).search("blue")
    with Index.build(Document("Blue."), tmp_path) as again:
        assert again.search("blue") and again._store.embedder == embedder.MODEL


def test_an_index_with_no_words_and_a_model_that_cannot_be_had(tmp_path, monkeypatch):
    assert Index.build(Document(" "), tmp_path, semantic=True).search("blue") == []
    monkeypatch.setattr(embedder, "MODEL", str(tmp_path))
    with pytest.raises(RasorError, match="semantic search needs its model"):
        Index.build(Document("Blue."), tmp_path, semantic=True)
