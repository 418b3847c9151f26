import gzip
import os
import subprocess
import sys

import numpy as np
import pytest
import spacy
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from rasor import RasorError
from rasor._runtime.vector_tables import open_table, pin_vectors
from rasor._runtime.word_vectors import WordVectors, unknown_word_vector

GLOVE = ", 1 2 3\n. . . 4 5 6\nat name@example.com 7 8 9\n.\u00a0. 1 1 1\nParis 0 1 0\nthe 2 0 2\nthe 9 9 9\n1 3 2 1\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("windows.txt", ("\ufeff" + GLOVE.replace("\n", "\r\n") + "\r\n").encode()),
        ("word2vec.txt", ("8 3\n" + GLOVE.replace("\n", " \n")).encode()),
        ("glove.txt.gz", gzip.compress(GLOVE.encode())),
    ],
    ids=range(4),
)
def test_text_files_with_the_quirks_of_glove_840b(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    look_up = open_table(pin_vectors(str(tmp_path / name))).look_up
    expected = {",": [1, 2, 3], ". . .": [4, 5, 6], "at name@example.com": [7, 8, 9], ".\u00a0.": [1, 1, 1]}
    expected |= {"paris": [0, 1, 0], "THE": [2, 0, 2], "1": [3, 2, 1]}
    assert {word: look_up(word).tolist() for word in expected} == expected
    assert look_up("at") is None


@pytest.mark.parametrize(("content", "cause"), [("a 1 2\nb 1\n", "line 2"), ("a 1 nan\n", "line 1"), ("\n", "no word")])
def test_a_bad_text_file_is_refused(tmp_path, content, cause):
    (tmp_path / "bad.txt").write_text(content)
    with pytest.raises(RasorError, match=cause):
        open_table(pin_vectors(str(tmp_path / "bad.txt")))


def test_changed_vectors_are_refused(tmp_path):
    (tmp_path / "v.txt").write_text("first 1 2\n")
    pinned = pin_vectors(str(tmp_path / "v.txt"))
    (tmp_path / "v.txt").write_text("second 1 2\n")
    with pytest.raises(RasorError, match="not those that the model was trained with"):
        open_table(pinned)


def test_a_spacy_pipeline(tmp_path):
    pipeline = spacy.blank("en")
    pipeline.vocab.set_vector("Oslo", np.array([1, 2], dtype=np.float32))
    pipeline.to_disk(tmp_path)
    look_up = open_table(pin_vectors(f"spacy:{tmp_path}")).look_up
    assert look_up("oslo").tolist() == [1, 2]
    assert look_up("Turin") is None


def test_a_subword_table_gives_the_mean_of_a_words_pieces(bert_encoder):
    rows = load_file(bert_encoder / "model.safetensors")["embeddings.word_embeddings.weight"]
    piece = Tokenizer.from_file(str(bert_encoder / "tokenizer.json")).token_to_id
    table = open_table(pin_vectors(f"hf:{bert_encoder}"))
    np.testing.assert_allclose(table.look_up("Bergen"), (rows[piece("ber")] + rows[piece("##gen")]) / 2)
    assert table.look_up("北") is None
    upper, lower, unknown = WordVectors(table)(["Oslo", "oslo", "北"])
    assert np.flatnonzero(upper != lower).tolist() == [32]
    assert np.linalg.norm(unknown[:32]) == pytest.approx(np.linalg.norm(lower))


def test_unknown_words_get_the_same_vector_in_every_process():
    program = "from rasor._runtime.word_vectors import unknown_word_vector as v; print(v('zzyzx', 8).tolist())"
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert printed.decode().strip() == str(unknown_word_vector("zzyzx", 8).tolist())
    assert not np.array_equal(unknown_word_vector("zzyzx", 8), unknown_word_vector("zzyzy", 8))
