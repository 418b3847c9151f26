import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from document_files import FERRY, MANUAL, PICTURE, column, write_pdf

from rasor import RasorError, RasorWarning, Reader, read_document


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def test_a_pdf_answer_names_its_page_also_when_gzipped(reader, tmp_path):
    path = write_pdf(tmp_path / "a.pdf", column(MANUAL[1]), "", column("It is cold.", FERRY[1]))
    (tmp_path / "a.PDF.gz").write_bytes(gzip.compress(path.read_bytes()))
    document = read_document(tmp_path / "a.PDF.gz")
    found = [reader.answer(question, document)[0] for question, _ in (MANUAL, FERRY)]
    assert [(document.text[each.start : each.end], each.page, each.line) for each in found] == [
        ("Mara", 1, None),
        ("Oslo", 3, None),
    ]


def test_pdf_columns_ligatures_and_paragraphs(tmp_path):
    left = column("Harbours", "", "The \x01rst ferry", "leaves at noon", "and goes to the")
    path = write_pdf(tmp_path / "a.pdf", left + column("of\x01ce in Oslo", "if it is", left=320), column("not cold."))
    assert read_document(path).text == (
        "Harbours\n\nThe first ferry\nleaves at noon\nand goes to the\noffice in Oslo\nif it is\nnot cold.\n\n"
    )


@pytest.mark.parametrize(
    ("lines", "mended"),
    [
        (["It is in Rotter-", "dam now."], "in Rotterdam now"),
        (["A well-run port is a well-", "run town."], "a well-run town"),
        (["The water level of the water-", "level gauge."], "water-level gauge"),
        (["To work with a net is to network, so net-", "work now."], "so network now"),
        (["An Anglo-", "Saxon king."], "Anglo-Saxon"),
    ],
    ids=range(5),
)
def test_pdf_words_broken_at_a_line_end(tmp_path, lines, mended):
    assert mended in read_document(write_pdf(tmp_path / "a.pdf", column(*lines))).text


def test_scanned_pages_of_a_pdf_are_named(tmp_path):
    with pytest.warns(RasorWarning, match=r"a\.pdf has only pictures on page 2;"):
        assert "Oslo" in read_document(write_pdf(tmp_path / "a.pdf", column(FERRY[1]), PICTURE, "")).text


def test_threads_may_read_pdfs(tmp_path):
    paths = [write_pdf(tmp_path / f"{number}.pdf", *[column(f"File {number}.")] * 9) for number in range(32)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read_document, paths)) == list(map(read_document, paths))


def test_scanned_encrypted_and_missing_pdfs(tmp_path):
    write_pdf(tmp_path / "scanned.pdf", PICTURE)
    write_pdf(tmp_path / "locked.pdf", column(FERRY[1]), locked=True)
    for name, cause in [("scanned.pdf", "OCR"), ("locked.pdf", "encrypted"), ("missing.pdf", "check the path")]:
        with pytest.raises(RasorError, match=cause):
            read_document(tmp_path / name)
