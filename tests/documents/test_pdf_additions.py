"""What is put on a PDF's pages or into the file: fields' looks, stamps, comments, ticks and other files."""

import pytest
from e_invoices import cii
from pdf_files import (
    annotation,
    appearance,
    box,
    fields,
    filled,
    holding,
    indirect,
    lines,
    pdf,
    read,
    rule,
    stream,
    text,
    tick,
)

from rasor import RasorError, RasorWarning

TERMS = text("The goods leave on Monday.", 50, 100)


def asides(document):
    return [(document.text[block.start : block.end], block.aside) for block in document.blocks[1:]]


@pytest.mark.parametrize(
    ("value", "script", "look", "shown"),
    [
        ("0.0375", "AFPercent_Format(2, 0);", "3.75%", "3.75%"),
        ("0.0375", "AFPercent_Format(2, 0);", None, "3.75%"),
        ("0.0375", "AFPercent_Format(1, 0);", "0.0375", "3.8%"),
        ("0.0375", "AFPercent_Format(2, 0);", "9.00%", "3.75%"),
        ("1850.5", "AFNumber_Format(2, 2, 0, 0);", "1.850,50 EUR", "1.850,50 EUR"),
        ("1850.499", "AFNumber_Format(2, 0, 0, 0);", "$1,850.50", "$1,850.50"),
        ("1850.5", "AFNumber_Format(2, 0, 0, 0);", "$0.00", "1850.5"),
        ("-75", "AFNumber_Format(2, 0, 1, 0);", "75.00", "-75"),
        ("03/04/2032", 'AFDate_FormatEx("d mmm yyyy");', "4 Mar 2032", "4 Mar 2032"),
        ("5550102233", "AFSpecial_Format(2);", "555-010-2233", "555-010-2233"),
    ],
)
@pytest.mark.parametrize("lists_its_fields", [True, False])
def test_a_field_reads_as_it_is_shown(value, script, look, shown, lists_its_fields):
    entries = f"/FT /Tx /T (a) /V ({value}) /AA << /F << /S /JavaScript /JS ({script}) >> >>"
    widget = annotation(f"/Subtype /Widget {entries} {appearance(look) if look else ''}", 100, 150)
    assert fields(read(text("Rate:", 50, 150), annotations=[widget], lists_its_fields=lists_its_fields)) == {
        "Rate": shown
    }


@pytest.mark.parametrize("look", ["", appearance("Ola Berg")], ids=["no look", "look"])
@pytest.mark.parametrize("is_listed", [True, False])
def test_a_value_on_the_fields_parent(look, is_listed):
    parent = indirect("<< /FT /Tx /T (agent) /V (Ola Berg) /Kids [3 0 R] >>")
    widget = annotation(f"/Subtype /Widget /Parent {parent} {look}", 100, 150)
    catalog = f"/AcroForm << /Fields [{parent}] >>" * is_listed
    document = read(text("Agent:", 50, 150), annotations=[widget], lists_its_fields=False, catalog=catalog)
    assert fields(document) == {"Agent": "Ola Berg"}


@pytest.mark.parametrize(
    "entries",
    [
        f"/FreeText {appearance('Ola Berg')}",
        "/FreeText /RC (<body><p><span>Ol</span>a</p><p>Berg</p></body>)",
        f"/Widget /FT /Tx /T (a) {appearance('Ola Berg')}",
        f"/Widget /FT /Sig /T (a) {appearance('Ola Berg')}",
    ],
    ids=["look", "rich text", "field", "signature"],
)
def test_text_that_only_an_annotations_look_holds(entries):
    assert fields(read(text("Agent:", 50, 150), annotations=[annotation(f"/Subtype {entries}", 100, 150)])) == {
        "Agent": "Ola Berg"
    }


def test_a_password_is_not_read():
    widget = annotation("/Subtype /Widget /FT /Tx /Ff 8192 /T (a) /V (sesame)", 100, 150)
    assert "sesame" not in read(text("Key:", 50, 150), annotations=[widget]).text


@pytest.mark.parametrize("rotate", [0, 270])
def test_stamps_are_the_documents_own_text_and_comments_are_not(rotate):
    marks = [
        annotation(f"/Subtype /Stamp {appearance('RECEIVED 2 June')}", 300, 300),
        annotation(f"/Subtype /Stamp /Contents (By post) {appearance('Booked as 4471')}", 305, 303),
        annotation("/Subtype /Stamp /Name /NotApproved", 300, 400),
        annotation("/Subtype /Text /RC (<body><p>Make it Friday.</p></body>)", 20, 100, 14),
        annotation("/Subtype /FreeText /IT /FreeTextCallout /Contents (Too soon)", 200, 100),
    ]
    assert asides(read(TERMS, annotations=marks, rotate=rotate)) == [
        *((stamp, "") for stamp in ("RECEIVED 2 June", "Booked as 4471", "Not Approved")),
        *((comment, "comment") for comment in ("By post", "Make it Friday.", "Too soon")),
    ]


@pytest.mark.parametrize(
    "line", [text("Agent: Ola Berg", 50, 150), text("Agent:", 50, 150) + text("Ola Berg", 120, 150)]
)
def test_a_remark_beside_a_value_is_a_comment(line):
    document = read(line, annotations=[annotation("/Subtype /FreeText /Contents (Ines Varga)", 200, 150)])
    assert (fields(document), asides(document)[-1]) == ({"Agent": "Ola Berg"}, ("Ines Varga", "comment"))


def ring(x, y, radius, paint="S"):
    points = [complex(x, 800 - y) + radius * 1j**turn * at for turn in range(4) for at in (1 + 0.55j, 0.55 + 1j, 1j)]
    curves = (f"{at.real:f} {at.imag:f}{' c' * (number % 3 == 2)}" for number, at in enumerate(points))
    return f"{x + radius} {800 - y} m {' '.join(curves)} {paint} "


OPTIONS = text("Delivery:", 50, 150) + lines("Post", "Courier", "Pickup", x=66, y=168, step=16)
SQUARES = "".join(box(50, y, 60, y + 10) for y in (159, 175, 191))
CHOSEN = {"Delivery": "Courier", "Post": "No", "Pickup": "No"}


@pytest.mark.parametrize(
    ("drawn", "marks"),
    [
        (SQUARES + rule(51, 176, 59, 184) + rule(51, 184, 59, 176), []),
        (SQUARES + "52 620 m 54 617 l 62 628 l S ", []),
        (SQUARES + filled(52, 177, 58, 183, "0 g"), []),
        (SQUARES + filled(50, 175, 60, 185, "0 0 0.5 rg"), []),
        ("".join(filled(50, y, 60, y + 10) for y in (159, 175, 191)) + SQUARES + text("X", 52, 183.5), []),
        ("".join(f"50 {y} 10 10 re 51 {y + 1} 8 8 re f* " for y in (631, 615, 599)) + text("x", 52, 183), []),
        ("".join(ring(55, y, 5) for y in (164, 180, 196)) + ring(55, 180, 2.5, "f"), []),
        (SQUARES, [annotation("/Subtype /Ink /InkList [[51 620 54 616 60 626]]", 49, 183, 13)]),
        (SQUARES, [annotation("/Subtype /FreeText /Contents (X)", 49, 183, 13)]),
        (SQUARES, [tick(f"b{y}", y == 182, 50, y) for y in (166, 182, 198)]),
        (lines("[ ]", "[X]", "[ ]", y=168, step=16), []),
    ],
    ids=["cross", "tick", "dot", "filled", "letter", "hollow", "rings", "ink", "typed", "fields", "brackets"],
)
def test_boxes_to_tick(drawn, marks):
    document = read(OPTIONS + drawn, annotations=marks)
    assert document.text == "\n\n".join(map(": ".join, CHOSEN.items()))


def test_drawn_boxes_with_none_ticked():
    assert fields(read(OPTIONS + SQUARES)) == {**CHOSEN, "Delivery": "", "Courier": "No"}


@pytest.mark.parametrize(
    ("words", "xs"),
    [
        (text("Any pets?", 50, 150) + text("Yes", 125, 150) + text("No", 175, 150), (110, 160)),
        (text("Any pets? Yes", 50, 150) + text("No", 150, 150), (118, 167)),
    ],
    ids=["before", "after"],
)
def test_drawn_boxes_in_a_row(words, xs):
    boxes = "".join(box(x, 141, x + 10, 151) for x in xs)
    assert fields(read(words + boxes + rule(xs[1], 141, xs[1] + 10, 151))) == {"Any pets?": "No"}


@pytest.mark.parametrize(
    "bullets",
    [
        "".join(ring(55, y, 4) for y in (164, 180, 196)),
        "".join(filled(50, y, 60, y + 10, "1 0 0 rg") for y in (159, 175, 191)) + SQUARES,
    ],
    ids=["rings", "key of a chart"],
)
def test_bullets_are_no_boxes_to_tick(bullets):
    assert read(OPTIONS + bullets).text == read(OPTIONS).text


def test_a_portfolio_is_its_files():
    files = {"a.pdf": pdf(TERMS), "b.txt": b"They arrive on Friday.", "c.pdf": b"%PDF-1.4 broken"}
    with pytest.warns(RasorWarning, match=r"skipped an attachment: a\.pdf/c\.pdf is damaged"):
        document = read(text("Open this in another viewer.", 50, 100), catalog=holding(files, "/Collection << >>"))
    assert document.text.split("\n\n") == [
        "Attachment: a.pdf",
        "The goods leave on Monday.",
        "Attachment: b.txt",
        "They arrive on Friday.",
    ]


def test_the_xml_of_a_factur_x_invoice_follows_the_pages_as_an_aside():
    document = read(TERMS, catalog=holding({"factur-x.xml": cii().encode()}))
    assert not document.blocks[0].aside
    assert {reason for _, reason in asides(document)} == {"embedded invoice"}
    assert "Amount due: 46.30 EUR" in document.text
    assert document.boxes(document.blocks[-1].start, document.blocks[-1].end) == ()
    assert "HF-30-0417" in read("", catalog=holding({"a.xml": cii().encode()})).text


def test_documents_attached_to_an_ordinary_pdf_are_named():
    with pytest.warns(RasorWarning, match=r"not read: old\.pdf; save"):
        document = read(TERMS, catalog=holding({"old.pdf": pdf(OPTIONS), "press.joboptions": b"<< >>"}))
    assert document.text == "The goods leave on Monday."


XFA = f"/AcroForm << /Fields [3 0 R] /XFA {stream('<xdp/>')} >>"


def test_a_dynamic_xfa_form_gets_one_line():
    with pytest.raises(RasorError, match=r"a\.pdf is an XFA form.*print it"):
        read(text("Please wait...", 50, 100), catalog=f"{XFA} /NeedsRendering true")


@pytest.mark.filterwarnings("error")
def test_a_static_xfa_form_is_read_quietly(caplog):
    widget = annotation("/Subtype /Widget /FT /Tx /T (a) /V (Ola Berg)", 100, 150)
    document = read(text("Agent:", 50, 150), annotations=[widget], lists_its_fields=False, catalog=XFA)
    assert (fields(document), caplog.text) == ({"Agent": "Ola Berg"}, "")
