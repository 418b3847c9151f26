import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from document_files import FERRY, MANUAL, PICTURE, column, write_pdf
from pdf_files import lines, pdf, read, text

from rasor import RasorError, RasorWarning, Reader, read_document
from rasor._document.read import extract
from rasor._formats.file import File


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
        "Harbours\n\nThe first ferry leaves at noon and goes to the office in Oslo if it is not cold."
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


@pytest.mark.parametrize("stamp", ["", text("Envelope ID: 1234", 50, 30) + text("RECEIVED 4 May", 300, 400)])
def test_scanned_pages_are_named_even_with_a_stamp(tmp_path, stamp):
    with pytest.warns(RasorWarning, match=r"a\.pdf has mostly pictures on page 2; use --ocr"):
        assert "Oslo" in read(text(FERRY[1], 50, 150), PICTURE + " " + stamp, "").text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "page",
    [
        f"{PICTURE} {text(FERRY[1], 50, 150, state='3 Tr')}",
        text(FERRY[1], 50, 150) + PICTURE,
        f"{PICTURE} {lines(*[FERRY[1]] * 9)}",
        PICTURE.replace("500 0 0 700", "90 0 0 90") + " " + text(FERRY[1], 50, 150),
    ],
    ids=["hidden layer", "layer beneath", "background", "logo"],
)
def test_a_picture_with_its_text_is_no_cause_for_a_warning(page):
    assert "Oslo" in read(page).text


def test_a_damaged_page_is_named_and_the_rest_are_read():
    content = pdf(text(FERRY[1], 50, 150), "").replace(b"5 0 R]", b"9 0 R]")
    with pytest.warns(RasorWarning, match="damaged on page 2"):
        assert extract(File(content, "a.pdf")).text == FERRY[1]


def test_threads_may_read_pdfs(tmp_path):
    paths = [write_pdf(tmp_path / f"{number}.pdf", *[column(f"File {number}.")] * 9) for number in range(32)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read_document, paths)) == list(map(read_document, paths))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (pdf(), "is empty: it has no pages"),
        (pdf("", text(" ", 50, 50)), "is empty: its pages are blank"),
        (pdf(PICTURE), "holds only pictures.*--ocr"),
        (pdf(text(FERRY[1], 50, 50))[:60], "is damaged: its end is missing"),
        (b"<html>Sign in</html>", ".*is not a PDF"),
    ],
    ids=range(6),
)
def test_a_pdf_that_cannot_be_read_is_named_with_the_cause(content, cause):
    with pytest.raises(RasorError, match=f"a.pdf {cause}"):
        extract(File(content, "a.pdf"))


def test_encrypted_missing_and_overlong_pdfs(tmp_path):
    write_pdf(tmp_path / "locked.pdf", column(FERRY[1]), locked=True)
    for name, cause in [("locked.pdf", "encrypted"), ("missing.pdf", "check the path")]:
        with pytest.raises(RasorError, match=cause):
            read_document(tmp_path / name)
    with pytest.raises(RasorError, match="more than 100 characters"):
        extract(File(pdf(lines(*[FERRY[1]] * 9)), "a.pdf", limit=100))
