import gzip
import os
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor import RasorError, RasorWarning, read_document
from rasor._text.decoding import decode, encoding_doubt
from rasor._text.files import read_lines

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
    assert decode(text.encode(), "a") == (text.removeprefix("\ufeff"), None)


FOREIGN = {
    "cp1251": "Арендатор: Мария Соколова.\nАрендная плата вносится каждый месяц.\n",
    "gbk": "承租人是王小明。\n租金每月支付一次。\n",
    "cp1250": "Najemca: Łucja Wróblewska.\nCzynsz płaci się co miesiąc.\n",
    "mac-roman": "Le locataire est Hélène Lefèvre.\nLe loyer est payé à la fin du mois.\n",
    "cp932": "借主は山田花子です。\n家賃は毎月支払います。\n",
}


@pytest.mark.parametrize(("encoding", "text"), FOREIGN.items(), ids=FOREIGN)
def test_other_encodings_are_guessed_and_the_guess_is_known(tmp_path, encoding, text):
    (path := tmp_path / "a.txt").write_bytes((text := "plain\n" * 20_000 + text).encode(encoding))
    document = read_document(path)
    assert document.text == text and "--encoding" in encoding_doubt(document.guessed_encoding, text.splitlines()[-1])
    assert encoding_doubt(document.guessed_encoding, "plain £5") is None
    assert read_document(path, encoding=encoding).guessed_encoding is None
    with pytest.warns(RasorWarning, match="is read as"):
        assert "".join(read_lines(path)) == text


@pytest.mark.parametrize("name", ["Zoë", "Zoë Müller", "Мария"])
def test_a_stray_byte_does_not_garble_utf8(name):
    text, guess = decode(f"{name} pays ".encode() + b"\xa35", "a")
    assert text == f"{name} pays \ufffd5"
    assert encoding_doubt(guess, name) is None and encoding_doubt(guess, text[-2:])


@pytest.mark.parametrize("text", ["“CAFÉ”", "„Fuß“"])
def test_western_text_that_is_partly_valid_utf8_stays_western(text):
    assert decode(f"The name is {text}.".encode("cp1252"), "a").text == f"The name is {text}."


@pytest.mark.parametrize("named", ["cp1251", "utf-16-le", "iso-2022-jp"])
@pytest.mark.parametrize("text", ["Oslo", "Мария"])
def test_a_named_encoding_applies_only_to_what_is_not_unicode(tmp_path, named, text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", named):
        (tmp_path / "a.cfg").write_bytes(text.encode(encoding))
        assert read_document(tmp_path / "a.cfg", encoding=named).text == text
    with pytest.raises(RasorError, match="not a text encoding"):
        read_document(tmp_path / "a.cfg", encoding="klingon")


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
