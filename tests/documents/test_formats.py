import json
import zipfile

import pytest
from document_files import FERRY, MANUAL, column, write_docx, write_pdf, write_text

from rasor import RasorError, RasorWarning, Reader, read_document
from rasor._document.read import extract
from rasor._formats.file import File


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.mark.parametrize(
    ("name", "encoding", "named"),
    [
        ("a.txt", "utf-8", None),
        ("A.MD", "utf-8-sig", None),
        ("README", "cp1252", "cp1252"),
        ("a.txt", "utf-16", "utf-16"),
    ],
)
def test_text_is_as_stored(tmp_path, name, encoding, named):
    text = "Café “Zoë”\r\n\r\n  opens at nine.\n"
    assert read_document(write_text(tmp_path / name, text, encoding), encoding=named).text == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_answer_names_its_file_and_line(reader, tmp_path, line_end):
    path = write_text(tmp_path / "a.md", line_end.join(["# Travel", "", "It is cold.", FERRY[1]]))
    document = read_document(path)
    [answer] = reader.answer(FERRY[0], ["Blue.", document])
    assert (answer.document, answer.source, answer.page, answer.line) == (1, str(path), None, 4)
    assert document.text[answer.start : answer.end] == answer.text == "Oslo"


def test_json_lines_records_are_read_apart_and_keep_their_lines(reader, tmp_path):
    records = [{"title": "Books", "Text": MANUAL[1] + "\n\u2028"}, {"id": 7}, {"contents": FERRY[1]}, "Blue."]
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    path = write_text(tmp_path / "a.jsonl", "\r\n\r\n".join([*lines, '{"text": "cut']), "utf-8-sig")
    with pytest.warns(RasorWarning, match="skipped line 3 and 1 more"):
        document = read_document(path)
    answers = reader.answer(FERRY[0], document, top_k=999, overlap=True)
    assert (answers[0].text, answers[0].line, answers[0].sentence) == ("Oslo", 5, FERRY[1])
    assert {answer.line for answer in answers} == {1, 5, 7}
    assert all(document.text[answer.start : answer.end] == answer.text for answer in answers)
    assert not any("Oslo" in answer.text and "Blue" in answer.text for answer in answers)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.bin", b"\x89\0", "unknown kind"),
        ("a.txt", "Zoë".encode("utf-32-le"), "--encoding"),
        ("a.txt", "Zoe".encode("utf-16-le"), "--encoding"),
        ("a.txt.gz", b"plain", "gzip"),
        ("a.jsonl", b"[" * 100_000, '"text"'),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RasorError, match=f"{name} .*{cause}"):
        read_document(tmp_path / name)


def test_compressed_formats_may_not_unpack_past_the_limit(tmp_path):
    with zipfile.ZipFile(write_docx(tmp_path / "a.docx", "Hello."), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("filling", bytes(2**21))
    write_pdf(tmp_path / "a.pdf", column(*[FERRY[1]] * 9))
    for name, limit in [("a.docx", 2**21), ("a.pdf", 100)]:
        with pytest.raises(RasorError, match="more than"):
            extract(File((tmp_path / name).read_bytes(), name, limit=limit))
