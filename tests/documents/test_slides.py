import io

import pytest
from lxml import etree
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from rasor import RasorError, RasorWarning
from rasor._document.read import extract
from rasor._formats.drawings import DRAWING
from rasor._formats.file import File

BULLETS, COMPARISON, BLANK = 1, 4, 6


@pytest.fixture
def deck():
    return Presentation()


def add(deck, layout=BLANK):
    return deck.slides.add_slide(deck.slide_layouts[layout])


def box(shapes, text, left, top):
    frame = shapes.add_textbox(Inches(left), Inches(top), Inches(2), Inches(0.5)).text_frame
    frame.text = text
    return frame


def read(deck):
    deck.save(stream := io.BytesIO())
    return extract(File(stream.getvalue(), "a.pptx"))


def texts(deck):
    return read(deck).text.split("\n\n")


def test_titles_items_and_notes_have_their_slide(deck):
    for title in ("Draft", "Ferries"):
        slide = add(deck, BULLETS)
        slide.shapes.title.text, slide.placeholders[1].text = title, "To Oslo\nTo Kiel"
        slide.notes_slide.notes_text_frame.text = "Mention the fare."
    deck.slides[0].element.set("show", "0")
    with pytest.warns(RasorWarning, match=r"hidden slides \(1\)"):
        document = read(deck)
    assert [(block.kind, document.text[block.start : block.end]) for block in document.blocks] == [
        ("heading", "Ferries"),
        ("item", "To Oslo"),
        ("item", "To Kiel"),
        ("note", "Mention the fare."),
    ]
    assert {(block.slide, block.section) for block in document.blocks} == {(2, ("Ferries",))}


def test_columns_are_read_downwards_where_the_layout_puts_them(deck):
    slide = add(deck, COMPARISON)
    for holder, text in zip(slide.placeholders, ["Plans", "Basic", "a\nb", "Plus", "c\nd"], strict=True):
        holder.text = text
        holder.element.getparent().insert(2, holder.element)
    assert texts(deck) == ["Plans", "Basic", "a", "b", "Plus", "c", "d"]


def test_a_label_is_followed_by_its_value_and_a_group_stays_whole(deck):
    shapes = add(deck).shapes
    group = shapes.add_group_shape().shapes
    for holder, text, left, top in [
        (group, "Second", 1, 5),
        (group, "First", 1, 4),
        (shapes, "May", 6, 2),
        (shapes, "Oslo", 6, 1.1),
        (shapes, "When", 1, 2),
        (shapes, "Where", 1, 1),
    ]:
        box(holder, text, left, top)
    assert texts(deck) == ["Where", "Oslo", "When", "May", "First", "Second"]


def test_raised_text_and_list_numbers(deck):
    frame = box(add(deck).shapes, "Pay $450\nLeave", 1, 1)
    mark = frame.paragraphs[0].add_run()
    mark.text = "2"
    mark.font._element.set("baseline", "30000")
    for paragraph in frame.paragraphs:
        etree.SubElement(paragraph._p.get_or_add_pPr(), DRAWING + "buAutoNum", type="alphaLcParenR", startAt="3")
    assert texts(deck) == ["c) Pay $450[2]", "d) Leave"]


def test_tables_and_charts_give_cells_with_their_headings(deck):
    table = add(deck).shapes.add_table(3, 3, 0, 0, Inches(6), Inches(2)).table
    table.cell(1, 0).merge(table.cell(2, 0))
    for row, line in enumerate([["Area", "Shop", "Head"], ["North", "Oslo", "Mara"], ["", "Bodø", "Ada"]]):
        for column, text in enumerate(line):
            table.cell(row, column).text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["East", "West"]
    data.add_series("Growth", [0.05, 0.12])
    add(deck).shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, Inches(4), Inches(4), data)
    document = read(deck)
    found = {document.text[b.start : b.end]: (b.slide, *b.row_headings, *b.column_headings) for b in document.blocks}
    assert (found["Ada"], found["12%"]) == ((1, "North", "Bodø", "Head"), (2, "West", "Growth"))


def test_slides_without_text_say_so(deck):
    add(deck)
    with pytest.raises(RasorError, match="has no text"):
        read(deck)
