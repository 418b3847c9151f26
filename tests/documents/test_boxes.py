"""The words that are looked for are drawn in red, so the ink of a rendering shows where their boxes must be."""

import io

import numpy as np
import pypdfium2
import pytest
from pdf_files import entry, lines, pdf, rows, text, tick, turned

from rasor import Index, Reader, read_document
from rasor._document.read import extract
from rasor._formats.file import File

SCALE = 2
EDGES = {
    "plain": "/MediaBox [0 0 600 800]",
    "cropped": "/MediaBox [0 0 600 800] /CropBox [30 410 470 720]",
    "shifted": "/MediaBox [-40 300 500 900]",
    "cropped beyond": "/MediaBox [20 350 500 750] /CropBox [900 900 -50 400]",
}


def marked(line, x=50, y=150, **style):
    """What stands between two stars is red."""
    shown = [f"{number % 2} 0 0 rg ({words}) Tj" for number, words in enumerate(line.split("*"))]
    return text(" ".join(shown), x, y, **style)


def rendered(content, number=1, scale=SCALE, **options):
    with pypdfium2.PdfDocument(content) as document:
        return document[number - 1].render(scale, rev_byteorder=True, **options).to_numpy()[..., :3].copy()


def assert_on_the_red_ink(boxes, pixels, scale=SCALE):
    shade = pixels.astype(int)
    red, black = shade[..., 0] - shade[..., 1] > 120, shade[..., 0] < 100
    inside = np.zeros_like(red)
    for box in boxes:
        left, top, right, bottom = (max(round(side * scale), 0) for side in box[1:])
        ys, xs = np.nonzero(red[top:bottom, left:right])
        assert np.ptp(xs) > 0.5 * (right - left) and np.ptp(ys) > 0.5 * (bottom - top)
        inside[top:bottom, left:right] = True
    assert red[inside].sum() > 0.97 * red.sum()
    assert black[inside].sum() < 0.03 * red.sum()


def boxes_of(document, words):
    start = document.text.index(words)
    return document.boxes(start, start + len(words))


def check(content, words, count=1):
    document = extract(File(content, "a.pdf"))
    boxes = boxes_of(document, words)
    assert len(boxes) == count
    for number in {box.page for box in boxes}:
        pixels = rendered(content, number)
        assert np.multiply(document.page_sizes[number - 1], SCALE).tolist() == [pixels.shape[1], pixels.shape[0]]
        assert_on_the_red_ink([box for box in boxes if box.page == number], pixels)
    return boxes


LEASE = marked("The flat is let from the first of May to *Ines*", 150, 230) + marked(
    "*Varga of Leeds* for the whole of one year.", 150, 243
)


@pytest.mark.parametrize("edges", EDGES.values(), ids=list(EDGES))
@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_a_wrapped_answer_on_a_rotated_and_cropped_page(rotate, edges):
    check(pdf(LEASE, rotate=rotate, edges=edges), "Ines Varga of Leeds", 2)


@pytest.mark.parametrize("degrees", [90, 180, 270, 2])
@pytest.mark.parametrize("rotate", [0, 90])
def test_text_that_is_turned_against_its_page(rotate, degrees):
    check(pdf(turned(LEASE, degrees), rotate=rotate, edges=EDGES["shifted"]), "Ines Varga of Leeds", 2)


def test_a_note_that_runs_up_the_margin():
    check(pdf(LEASE.replace("1 0 0 rg", "0 g") + turned(marked("Filed as *AB 1207* today"), 90)), "AB 1207")


@pytest.mark.parametrize(
    ("first", "second", "words", "count"),
    [
        ("The ferry sails at noon to *Rotter-*", "*dam* and comes back at night.", "Rotterdam", 2),
        ("The notice that is needed is *forty-*", "*five days* in every case.", "forty-five days", 2),
        (r"The \001rst \001ne goes to the *of\001ce \001le* at once.", "", "office file", 1),
        ("Deposit . . . . . . . . . . . . *$1,250.00*", "", "$1,250.00", 1),
        ("Tenant: ______ Agent:   *Ola  Berg*", "", "Ola Berg", 1),
    ],
    ids=["broken word", "compound", "ligatures", "leader", "field"],
)
def test_text_that_is_not_written_as_it_is_drawn(first, second, words, count):
    check(pdf(marked(first) + marked(second, y=163)), words, count)


def test_a_cell_of_a_table():
    table = rows(["Plan", "Setup", "Fee"], ["Basic", "$40", "$15"], ["Plus", "$55"]) + marked("*$25*", 300, 182)
    check(pdf(table), "$25")


def test_an_answer_over_two_pages():
    first = lines(*["The landlord keeps the roof and the walls in repair, and"] * 2, y=600)
    first += marked("the tenant pays the rent each month into the *bank of*", y=624)
    boxes = check(pdf(first, marked("*the harbour* by standing order.")), "bank of the harbour", 2)
    assert [box.page for box in boxes] == [1, 2]


@pytest.mark.parametrize(
    ("rotate", "places"),
    [
        (0, [(1, 100, 59, 220, 73), (1, 100, 92, 110, 103)]),
        (90, [(1, 237, 100, 251, 220), (1, 207, 100, 218, 110)]),
    ],
)
def test_a_field_and_a_tick_have_the_place_of_their_widgets(rotate, places):
    widgets = [entry("a", "Ines Varga", 130, 150), tick("b", True, 130, 180)]
    content = pdf(lines("Tenant:", "Has a pet:", step=30), annotations=widgets, rotate=rotate, edges=EDGES["cropped"])
    document = extract(File(content, "a.pdf"))
    assert [*boxes_of(document, "Ines Varga"), *boxes_of(document, "Yes")] == places


def test_an_answer_has_its_boxes_also_through_an_index(tmp_path):
    content = pdf(text("It is a lease.", 50, 150), marked("The monthly rent is *$1,850* in all."), rotate=90)
    (path := tmp_path / "a.pdf").write_bytes(content)
    reader, question = Reader.load(), "What is the monthly rent?"
    [direct, *_] = reader.answer(question, read_document(path))
    [indexed, *_] = Index.build([path], tmp_path / "index").ask(question, reader)
    assert indexed.boxes == direct.boxes
    assert [box.page for box in direct.boxes] == [2]
    assert direct.boxes == boxes_of(read_document(path), direct.text)


def test_a_file_without_pages_has_no_boxes():
    document = extract(File(b"The rent is $900.", "a.txt"))
    assert (document.boxes(0, 8), document.glyphs) == ((), None)


@pytest.fixture
def scan(monkeypatch):
    """Larger than the size at which it is read, and askew."""
    pytest.importorskip("rapidocr")
    monkeypatch.setattr("rasor._formats.ocr._PIXELS", 120_000)
    page = turned(marked("The lease ends on *31 March* at noon.", 20, 40), 3, 100, 760)
    return pytest.importorskip("PIL.Image").fromarray(rendered(pdf(page), scale=4, crop=(0, 720, 380, 0)))


def test_a_photograph_has_boxes_in_its_pixels_as_it_is_shown(scan):
    exif = scan.getexif()
    exif[0x0112] = 6  # to be shown after a quarter turn with the clock
    scan.rotate(90, expand=True).save(stream := io.BytesIO(), "PNG", exif=exif)
    document = extract(File(stream.getvalue(), "a.png", ocr=True))
    assert document.page_sizes == (scan.size,)
    assert_on_the_red_ink(boxes_of(document, "31 March"), np.asarray(scan), 1)


def test_a_scanned_pdf_has_boxes_in_points(scan):
    scan.save(stream := io.BytesIO(), "PDF", resolution=288, quality=95)
    with pypdfium2.PdfDocument(stream.getvalue()) as source:
        source[0].set_rotation(270)
        source[0].set_cropbox(10, 5, 210, 75)
        source.save(stream := io.BytesIO())
    document = extract(File(stream.getvalue(), "a.pdf", ocr=True))
    assert_on_the_red_ink(boxes_of(document, "31 March"), rendered(stream.getvalue(), scale=4), 4)
