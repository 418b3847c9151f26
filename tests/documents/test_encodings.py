import gzip
import os
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor import RasorError, read_document
from rasor._text.files import decoded, read_lines

TEXTS = ["Zoë", "£7", "Café “Zoë”\r\n\r\n€5 – ½\n", "plain\n" * 3000 + "CITTÀ\n", "así\nVOILÀ"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_usual_encodings_need_no_name(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    (tmp_path / "a.gz").write_bytes(gzip.compress(text.encode(encoding)))
    assert read_document(tmp_path / "a.txt").text == read_document(tmp_path / "a.gz").text == text
    assert list(read_lines(tmp_path / "a.txt")) == list(read_lines(tmp_path / "a.gz")) == text.splitlines(True)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text())
def test_valid_utf8_is_never_misread(text):
    assert decoded(text.encode(), "a") == text.removeprefix("\ufeff")


def test_a_named_encoding_overrides_the_guess(tmp_path):
    (tmp_path / "a.cfg").write_bytes("Ã©".encode("cp1252"))
    (tmp_path / "b.cfg").write_bytes("Oslo".encode("utf-16-le"))
    assert read_document(tmp_path / "a.cfg").text == "é"
    assert read_document(tmp_path / "a.cfg", encoding="cp1252").text == "Ã©"
    assert read_document(tmp_path / "b.cfg", encoding="utf-16-le").text == "Oslo"
    with pytest.raises(RasorError, match="not a text encoding"):
        read_document(tmp_path / "a.cfg", encoding="klingon")


def test_what_only_java_writes_is_refused():
    with pytest.raises(RasorError, match="not UTF-8"):
        decoded(b"a\xc0\x80" * 1000, "a")


@pytest.mark.parametrize("name", ["Apache-2.0", "README.Debian", "app.ini", "a.yaml", "a.json", "LICENSE"])
def test_text_is_read_under_any_name(tmp_path, name):
    (tmp_path / name).write_bytes(b"\x1b[1mport: 80\f\n")
    assert read_document(tmp_path / name).text == "\x1b[1mport: 80\f\n"


def test_a_film_is_refused_without_being_read(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"\0\0\0\x18ftypmp42")
    os.truncate(tmp_path / "a.mp4", 2**26)
    tracemalloc.start()
    with pytest.raises(RasorError, match="unknown kind"):
        read_document(tmp_path / "a.mp4")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**24


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf \r\n", "\n".encode("utf-16")])
@pytest.mark.parametrize("name", ["a.txt", "a.pdf", "a.xlsx", "a.jsonl", "a.unheard"])
def test_an_empty_file_says_so(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RasorError, match=f"{name} is empty"):
        read_document(tmp_path / name)
