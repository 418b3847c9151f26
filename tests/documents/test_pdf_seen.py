"""Only what a person sees on a page is read."""

import pytest
from pdf_files import (
    annotation,
    appearance,
    box,
    drawing,
    fields,
    filled,
    headings_of,
    indirect,
    lines,
    read,
    rows,
    rule,
    stream,
    text,
    turned,
)

RENT, OTHER = "The rent is $720 a month.", "Rent: $999"
SHOWN = text(RENT, 50, 150)
OFF, ON = (indirect(f"<< /Type /OCG /Name ({name}) >>") for name in ("Draft", "Final"))
LAYERS = f"/OCProperties << /OCGs [{OFF} {ON}] /D << /OFF [{OFF}] >> >>"
IF_OFF = indirect(f"<< /Type /OCMD /OCGs [{OFF}] /P /AnyOff >>")


def other(state="", **style):
    return text(OTHER, 50, 200, state=state, **style)


def picture(left, top, right, bottom, shades="ff", width=1, height=1):
    entries = f"/W {width} /H {height} /BPC 8 /CS /G /F /AHx"
    return f"q {right - left} 0 0 {bottom - top} {left} {800 - bottom} cm BI {entries} ID {shades}> EI Q "


def writing(*sides):
    """A picture with something in it."""
    return picture(*sides, ("00ff" * 20 + "ff00" * 20) * 2, 40, 4)


def read_with(page, group="", entries="", **options):
    resources = f"/Properties << /Off {OFF} /On {ON} /IfOff {IF_OFF} >> /XObject << /G {drawing(group, entries)} >>"
    resources += " /ExtGState << /Clear << /ca 0 >> /Half << /ca 0.4 >> >>"
    return read(page, resources=resources, catalog=LAYERS, **options)


HIDDEN = {
    "white": other("1 g"),
    "nearly white": other("0.98 0.99 0.97 rg"),
    "no ink": other("0 0 0 0 k"),
    "white on white": filled(40, 180, 200, 210) + other("1 g"),
    "white on a white picture": picture(40, 180, 200, 210) + other("1 g"),
    "blue on blue": filled(40, 180, 200, 210, "0 0 0.6 rg") + other("0 0 0.6 rg"),
    "black on black": filled(40, 180, 200, 210, "0 g") + other(),
    "transparent": other("/Clear gs"),
    "invisible": other("3 Tr"),
    "invisible on a plain picture": picture(0, 0, 600, 800, "e0").replace("q ", "q /Half gs ") + other("3 Tr"),
    "invisible in a ruled cell": filled(40, 180, 200, 210, "0.9 g") + rule(40, 202, 200, 202) + other("3 Tr"),
    "invisible on the text": text(OTHER, 50, 150, state="3 Tr"),
    "tiny": other(size=0.5),
    "covered in white": other() + filled(48, 190, 110, 204),
    "covered in black": other() + filled(48, 190, 110, 204, "0 g"),
    "covered by a picture": other() + writing(48, 190, 110, 204),
    "covered by a thick line": other() + "q 14 w " + rule(48, 197, 110, 197) + "Q ",
    "clipped": f"q 0 700 600 100 re W n {other()} Q ",
    "off the page": text(OTHER, 700, 200) + text(OTHER, 50, -30),
    "layer": f"/OC /Off BDC {other()} EMC ",
    "layer within a layer": f"/OC /Off BDC /OC /On BDC {other()} EMC EMC ",
    "layer on the text": f"/OC /Off BDC {text(OTHER, 50, 150)} EMC ",
    "struck": other() + rule(50, 197, 98, 197),
    "struck by a thin box": other() + filled(50, 196.6, 98, 197.2, "1 0 0 rg"),
    "struck by hand": other() + rule(54, 197, 94, 197),
    "struck twice": other() + rule(50, 196, 98, 196) + rule(50, 198, 98, 198),
}


@pytest.mark.filterwarnings("ignore:.*mostly pictures")
@pytest.mark.parametrize("hidden", HIDDEN.values(), ids=list(HIDDEN))
@pytest.mark.parametrize("rotate", [0, 90])
def test_hidden_text_is_left_out(hidden, rotate):
    assert read_with(hidden + SHOWN, rotate=rotate, edges="/MediaBox [20 30 600 800]").text == RENT


@pytest.mark.parametrize(
    ("page", "group", "entries"),
    [
        ("/G Do", other(), f"/OC {OFF}"),
        ("/OC /Off BDC /G Do EMC", other(), ""),
        ("q /Clear gs /G Do Q", other(), ""),
        ("q 1 g /G Do Q", other(), ""),
        ("q 0 700 600 100 re W n /G Do Q", other(), ""),
        ("q 1 0 0 1 100 -50 cm /G Do Q " + filled(148, 240, 210, 254), other(), ""),
        ("q 1 0 0 1 0 -300 cm /G Do Q", text(OTHER, 50, -100), ""),
        (other() + "/G Do", filled(48, 190, 110, 204), ""),
    ],
    ids=["own layer", "in a layer", "transparent", "white", "clipped", "covered", "beyond its box", "covering"],
)
def test_hidden_text_in_a_group(page, group, entries):
    assert read_with(f"{SHOWN} {page}", group, entries).text == RENT


def test_text_outside_the_crop_box_is_left_out_and_a_word_over_its_edge_stays_whole():
    page = SHOWN + text("Deposit $1,250,000.00", 140, 170) + other()
    assert read(page, edges="/MediaBox [0 0 600 800] /CropBox [0 620 200 800]").text.split() == [
        *RENT.split(),
        "Deposit",
        "$1,250,000.00",
    ]


SEEN = {
    "white on blue": filled(40, 180, 200, 210, "0 0 0.6 rg") + other("1 g"),
    "small and white on grey": filled(40, 180, 200, 210, "0.7 g") + other("1 g", size=5),
    "white on a dark picture": picture(40, 180, 200, 210, "20") + other("1 g"),
    "white with an outline": other("1 g 2 Tr"),
    "pale": other("0.87 g"),
    "under a highlighter": other() + filled(48, 190, 110, 204, "/Half gs 1 1 0 rg"),
    "under a frame": other() + "48 596 62 14 re 49 597 60 12 re f* ",
    "on a cover": filled(48, 190, 110, 204) + other(),
    "over its own shadow": text(OTHER, 50.3, 200.3, state="1 g") + other(),
    "drawn again on a cover": other() + filled(48, 190, 110, 204) + other(),
    "over its invisible copy": other("3 Tr") + other(),
    "overflowing its cell": f"q 40 590 30 30 re W n {other()} Q ",
    "layer": f"/OC /On BDC {other()} EMC ",
    "layer that shows when another is off": f"/OC /IfOff BDC {other()} EMC ",
    "layer in the place of another": f"/OC /Off BDC {text('Miete: 555', 50, 200)} EMC /OC /On BDC {other()} EMC ",
    "invisible on a small scan": writing(48, 190, 110, 204) + other("3 Tr"),
    "white on a gradient": "".join(filled(x, 180, x + 1, 210, f"0 0 {x / 200} rg") for x in range(40, 120))
    + other("1 g"),
    "printed across a box": other() + box(52, 197, 96, 220),
    "printed across a short line": other() + rule(88, 197, 101, 197),
    "underlined": other() + rule(50, 201.5, 98, 201.5),
    "printed across a line of the form": other() + rule(30, 197, 400, 197),
}


@pytest.mark.parametrize("seen", SEEN.values(), ids=list(SEEN))
def test_text_that_is_seen_is_read(seen):
    assert read_with(SHOWN + seen).text == f"{RENT}\n\n{OTHER}"


def test_letters_that_no_font_at_hand_can_draw_are_read():
    glyphs = "<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light /FontDescriptor << /Flags 6 >>"
    glyphs += " /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>"
    font = (
        f"<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [{glyphs}] >>"
    )
    heading = filled(40, 180, 200, 210, "0 g") + text("<53d17968> Tj", 50, 200, font="S", state="1 g")
    group = stream(heading, f"/Subtype /Form /BBox [0 0 600 800] /Resources << /Font << /S {font} >> >>")
    assert "发票" in read(SHOWN + "/G Do", resources=f"/XObject << /G {group} >>").text


@pytest.mark.parametrize(
    "scan",
    [writing(40, 130, 200, 160), "".join(writing(0, top, 600, top + 200) for top in range(0, 800, 200))],
    ids=["a slip", "in strips"],
)
def test_a_scans_text_may_lie_beneath_it(scan):
    assert read(SHOWN + scan).text == RENT


def test_a_bar_on_a_scan_hides_the_text_behind_it():
    layer = lines(RENT, OTHER, y=150, step=50, state="3 Tr")
    assert read(writing(0, 0, 600, 800) + layer + filled(45, 185, 115, 208, "0 g")).text == RENT


@pytest.mark.parametrize("old", ["910.00", "1,910.50", "640.10"])
@pytest.mark.parametrize("is_one_text", [True, False])
def test_a_value_that_was_covered_and_typed_anew(old, is_one_text):
    line = text(f"Total: {old}", 50, 150) if is_one_text else text("Total:", 50, 150) + text(old, 77.8, 150)
    assert fields(read(line + filled(77, 143.3, 130, 153) + text("640.00", 77.8, 150))) == {"Total": "640.00"}


def test_annotations_that_cover_text():
    bar = annotation("/Subtype /Square /IC [0 0 0] /C [0 0 0]", 48, 200)
    look = drawing(filled(0, 786, 120, 800) + text("$640", 2, 797), width=120, height=14)
    typed = annotation(f"/Subtype /FreeText /Contents ($640) /AP << /N {look} >>", 77, 150)
    assert read(text("Total: $910", 50, 150) + other(), annotations=[bar, typed]).text == "Total: $640"


@pytest.mark.parametrize("flags", ["/F 32", "/F 2"])
@pytest.mark.parametrize("kind", ["/FreeText /Contents ($999)", "/Stamp", "/Widget /FT /Tx /T (Rent) /V ($999)"])
def test_annotations_that_are_not_shown(kind, flags):
    hidden = annotation(f"/Subtype {kind} {appearance(OTHER)}", 50, 200).replace("/F 4", flags)
    off_the_page = annotation(f"/Subtype {kind} {appearance(OTHER)}", 700, 200)
    assert read_with(SHOWN, annotations=[hidden, off_the_page]).text == RENT


def test_a_stamp_whose_layer_may_be_off_is_only_a_comment():
    stamp = annotation(f"/Subtype /Stamp /OC {OFF} {appearance(OTHER)}", 50, 200)
    assert [block.aside for block in read_with(SHOWN, annotations=[stamp]).blocks] == ["", "comment"]


CORRECTED = text("The rent is $999 $720 a month.", 50, 150)


@pytest.mark.parametrize(
    ("stroke", "marks"),
    [
        (rule(100, 147, 122.5, 147), []),
        ("", [annotation("/Subtype /StrikeOut", 100, 150, 23)]),
        ("", [annotation("/Subtype /StrikeOut /QuadPoints [100 659 123 659 100 647 123 647]", 50, 150)]),
        ("", [annotation("/Subtype /Line /L [100 653 123 653]", 99, 146, 25, 4)]),
    ],
    ids=["drawn", "annotation", "stretch", "line"],
)
def test_a_struck_word_leaves_its_line_whole(stroke, marks):
    assert read(CORRECTED + stroke, annotations=marks).text == RENT


def test_a_typeset_line_may_strike_one_digit():
    assert read(text("The rent is $7920 a month.", 50, 150) + rule(111.1, 147, 116.7, 147)).text == RENT


PRICES = [("Item", "Count", "Price"), ("Oak desk", "2", "$410"), ("Steel lamp", "14", "$35"), ("Wool rug", "5", "$89")]


def test_a_struck_row_of_a_table():
    document = read(rows(*PRICES) + rule(48, 179, 320, 179))
    assert document.text == "Item | Count | Price\nOak desk | 2 | $410\nWool rug | 5 | $89"


@pytest.mark.parametrize("degrees", [-7, -1.2, 0.6, 3])
@pytest.mark.parametrize("is_ruled", [True, False])
def test_a_table_that_lies_askew(degrees, is_ruled):
    page = text("Prices for the spring season", 50, 110) + rows(*PRICES, xs=(50, 300, 500))
    page += "".join(rule(45, y, 550, y) for y in range(138, 210, 16)) * is_ruled
    assert read(turned(page, degrees)).text == read(page).text


@pytest.mark.parametrize("slope", [-0.03, 0.02])
def test_a_scans_level_words_on_lines_that_slope(slope):
    words = [
        text(
            word, x + 6 * cell.index(word), 150 + 16 * row + slope * (x + 6 * cell.index(word)), font="C", state="3 Tr"
        )
        for row, cells in enumerate(PRICES)
        for x, cell in zip((50, 300, 500), cells, strict=True)
        for word in cell.split()
    ]
    assert headings_of(read(writing(0, 0, 600, 800) + "".join(words)), "$35") == ("Steel lamp", "Price")
