"""The pictures are small, since recognition is slow."""

import io
import socket

import numpy as np
import pypdfium2
import pytest
from pdf_files import blocks, box, fields, headings_of, lines, page_of, pdf, rows, rule, text

from rasor import RasorError
from rasor._document.read import extract
from rasor._formats.file import File
from rasor._formats.ocr import _engine

Image = pytest.importorskip("PIL.Image")
pytest.importorskip("rapidocr")

LEASE = "The lease ends on 31 March 2030."


def picture(page, height=90):
    """The top left of the page."""
    with pypdfium2.PdfDocument(pdf(page)) as document:
        return document[0].render(2.5, crop=(0, 800 - height, 320, 0)).to_pil().convert("L")


def saved(image, kind, **options):
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def test_the_pages_of_a_tiff_have_their_structure_even_when_turned(monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")  # nothing may be downloaded
    table = rows(["Plan", "Setup", "Fee"], ["Basic", "$40", "$15"], ["Plus", "", "$25"], xs=(20, 110, 200), y=25)
    rent = text(r"(The rent is $450) Tj /F 6.5 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts ( and is paid on the) Tj", 20, 30)
    second = picture(rent + text("first day of each month.", 20, 43)).rotate(92, Image.BICUBIC, True, fillcolor=255)
    content = saved(picture(table).rotate(180), "TIFF", save_all=True, append_images=[second])
    document = extract(File(content, "a.tif", ocr=True))
    assert headings_of(document, "$25") == ("Plus", "Fee")
    assert blocks(document)[-1][1] in [
        f"The rent is $450{mark} and is paid on the first day of each month." for mark in ("[2]", "²")
    ]
    assert page_of(document, "rent") == 2


def test_a_scanned_page_is_read_among_typed_ones(monkeypatch):
    monkeypatch.setattr("rasor._formats.ocr._PIXELS", 200_000)
    scan = pypdfium2.PdfDocument(saved(picture(text(LEASE, 20, 40)), "PDF"))
    scan.import_pages(pypdfium2.PdfDocument(pdf(text("It is signed.", 50, 150))), index=0)
    scan.save(stream := io.BytesIO())
    document = extract(File(stream.getvalue(), "a.pdf", ocr=True, warn=pytest.fail))
    assert (document.text, page_of(document, "March")) == (f"It is signed.\n\n{LEASE}", 2)


def test_black_letters_on_nothing():
    letters = picture(text(LEASE, 20, 40)).point(lambda shade: 255 - shade)
    image = Image.merge("LA", [Image.new("L", letters.size), letters])
    assert extract(File(saved(image, "PNG"), "a.png", ocr=True)).text == LEASE


def test_struck_words_and_boxes_to_tick():
    page = text("Rent: $1,999 $720", 20, 20) + rule(46, 17, 77, 17) + text("Delivery:", 20, 40)
    page += lines("Post", "Courier", x=35, y=58, step=16) + box(20, 49, 30, 59) + box(20, 65, 30, 75)
    page += rule(21, 69, 24, 74) + rule(24, 74, 32, 62)
    document = extract(File(saved(picture(page).rotate(1, Image.BICUBIC, fillcolor=255), "PNG"), "a.png", ocr=True))
    assert fields(document) == {"Rent": "$720", "Delivery": "Courier", "Post": "No"}


def test_a_tiff_in_lab_colours():
    letters = picture(text(LEASE, 20, 40))
    image = Image.merge("LAB", [letters, *[Image.new("L", letters.size, 128)] * 2])
    assert extract(File(saved(image, "TIFF"), "a.tif", ocr=True)).text == LEASE


def test_the_top_of_a_dense_page_is_found():
    """Recognising 1,600 words would take a minute, so the detector is given its map of where they are."""
    likely = np.tile(np.pad(np.ones((8, 16), np.float32), 6), (40, 40))
    boxes, _ = _engine().text_det.postprocess_op(likely[None, None], likely.shape)
    assert len(boxes) == 1600


@pytest.mark.parametrize(
    ("content", "ocr", "cause"),
    [
        (saved(Image.new("L", (9, 9)), "PNG"), False, "read its text with --ocr"),
        (b"no picture", True, "damaged"),
        (saved(Image.effect_noise((99, 99), 50), "PNG")[:999], True, "damaged"),
        (saved(Image.new("1", (1, 1)), "GIF").replace(b"\1\0\1\0", b"\xff" * 4), True, "more than 150,000,000 pixels"),
    ],
    ids=range(4),
)
def test_a_picture_that_is_not_read_is_named_with_the_cause(content, ocr, cause):
    with pytest.raises(RasorError, match=f"a.png .*{cause}"):
        extract(File(content, "a.png", ocr=ocr))


@pytest.mark.parametrize(("name", "kind"), [("a.jpg", "JPEG"), ("a.pdf", "PDF")])
def test_a_missing_extra_names_its_command(monkeypatch, name, kind):
    monkeypatch.setattr("rasor._errors.find_spec", lambda module: None)
    with pytest.raises(RasorError, match=r"pip install.*\[ocr\]"):
        extract(File(saved(Image.new("L", (9, 9)), kind), name, ocr=True))
