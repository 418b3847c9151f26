"""What is struck out or invisible is left out of every format, and light text on a dark ground is not."""

import io

import docx
import openpyxl
import pytest
import xlsxwriter
import xlwt
from docx.shared import Pt, RGBColor
from marked_up import fields, paragraph, read, run, texts, word, zipped
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill
from pptx import Presentation
from pptx.dml.color import RGBColor as SlideColour
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Inches

from rasor import Document
from rasor._document.passages import whole_parts
from rasor._document.views import view_of

STRUCK, WHITE, NAVY = "<w:strike/>", '<w:color w:val="FFFFFF"/>', '<w:shd w:val="clear" w:fill="000080"/>'
OPEN_NAMES = {"fo": "xsl-fo-compatible", "draw": "drawing"} | {n: n for n in ("office", "style", "text", "table")}
OPEN_STYLES = """<office:automatic-styles>
    <style:style style:name="Out" style:family="text">
        <style:text-properties style:text-line-through-style="solid"/></style:style>
    <style:style style:name="White" style:family="text"><style:text-properties fo:color="#ffffff"/></style:style>
    <style:style style:name="Navy" style:family="table-cell">
        <style:table-cell-properties fo:background-color="#000080"/></style:style>
    <style:style style:name="Out" style:family="table-cell">
        <style:text-properties style:text-line-through-style="solid"/></style:style></office:automatic-styles>"""


def saved(book, name):
    book.save(stream := io.BytesIO())
    return read(stream.getvalue(), name)


def open_document(kind, body, name):
    names = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in OPEN_NAMES.items())
    body = f"{OPEN_STYLES}<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return read(zipped({"content.xml": f"<office:document-content {names}>{body}</office:document-content>"}), name)


def span(text, style):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (["Pay in ", run("30 ", STRUCK), run("days ", STRUCK), "a week."], "Pay in a week."),
        (["Pay $1,", run("200", STRUCK), "350"], "Pay $1,350"),
        (["Pay now ", run("or later", "<w:dstrike/>"), "."], "Pay now."),
        (["Pay 4", run("__", WHITE), "5"], "Pay 4 5"),
        ([run("Pay", '<w:strike w:val="0"/>')], "Pay"),
        ([run("Pay", WHITE + NAVY), run(" not", '<w:color w:val="000080"/>' + NAVY)], "Pay"),
    ],
)
def test_the_rest_of_a_line_closes_up(content, expected):
    assert word(paragraph(*content) + paragraph(run("All of this.", STRUCK))).text == expected


def test_word():
    document = docx.Document()
    line = document.add_paragraph("Fee: ")
    line.add_run("$10 ").font.strike = True
    line.add_run("$20 ").font.color.rgb = RGBColor(254, 254, 254)
    line.add_run("$30 ").font.size = Pt(1)
    line.add_run("$40")
    title = document.add_table(1, 1, "Light List Accent 1").cell(0, 0).paragraphs[0].add_run("On a styled table")
    title.font.color.rgb = RGBColor(255, 255, 255)
    assert saved(document, "a.docx").text == "Fee: $40\n\nOn a styled table"


@pytest.mark.parametrize(
    "body",
    [
        paragraph(run("Seen", WHITE), settings=NAVY),
        f"<w:tbl><w:tr><w:tc><w:tcPr>{NAVY}</w:tcPr>{paragraph(run('Seen', WHITE))}</w:tc></w:tr></w:tbl>",
        paragraph('<w:r><w:drawing><w14:anchor behindDoc="1"/></w:drawing></w:r>') + paragraph(run("Seen", WHITE)),
        paragraph(f"<w:r><w:pict><w:txbxContent>{paragraph(run('Seen', WHITE))}</w:txbxContent></w:pict></w:r>"),
    ],
)
def test_white_text_in_word_is_read_where_something_may_be_behind_it(body):
    assert word(body).text == "Seen"


def test_a_struck_row_and_a_struck_value():
    def table(*rows):
        cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
        return word(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>")

    prices = table(["Item", "Price"], [run("Rope", STRUCK), run("7", STRUCK)], ["Oar", "9"])
    assert prices.text == "Item | Price\nOar | 9"
    assert fields(table(["Name:", "Mara"], ["Pet:", run("Cat", STRUCK)])) == [("Name", "Mara"), ("Pet", "")]


def test_open_documents():
    line = f"<text:p>Fee {span('10', 'Out')} {span('20', 'White')} 30</text:p>"
    dark = f'<table:table-cell table:style-name="Navy"><text:p>{span("Seen", "White")}</text:p></table:table-cell>'
    table = "<table:table><table:table-row>{}</table:table-row></table:table>"
    assert texts(open_document("text", line + table.format(dark), "a.odt")) == ["Fee 30", "Seen"]
    cells = f'<table:table-cell>{line}</table:table-cell><table:table-cell table:style-name="Out"><text:p>40</text:p>'
    sheet = open_document("spreadsheet", table.format(f"{cells}</table:table-cell>{dark}"), "a.ods")
    assert texts(sheet) == ["Fee 30", "Seen"]


def test_rtf():
    head = r"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
    body = r"Fee {\strike 10} {\cf1 20} {\fs2 25} 30\par{\cf1\highlight2 Seen}\par"
    table = r"\trowd\clcbpat2\cellx900\intbl\cf1 Too\cell\row}"
    assert texts(read(head + body + table, "a.rtf")) == ["Fee 30", "Seen", "Too"]


@pytest.mark.parametrize(
    "markup",
    [
        "<s>no</s> <strike><b>no</b></strike> <i style='text-decoration: red line-through'>no</i>",
        "<style>.price > .old {text-decoration-line: line-through}</style><p class=price><span class=old>no</span></p>",
        "<font color=white>no</font><p style='color: rgb(254, 254, 254)'><b>no</b></p>",
        "<style>div .a {color: hsl(0, 0%, 100%)}</style><div><p class=a>no</div>",
        "<table bgcolor=#336699><tr><td style='color:#369'>no</table>",
        "<p style='color:transparent'>no<p style='opacity:0'>no<p style='font-size:1px'>no</p>",
        "<p style='position:absolute; left:-9999px'>no<p style='height:0; overflow:hidden'>no</p>",
        "<style>.sr {clip: rect(0, 0, 0, 0)}</style><p class=sr>a sum<p style='clip-path:inset(50%)'>b</p>",
    ],
)
def test_html(markup):
    assert read(markup + "yes", "a.html").text == "yes"


@pytest.mark.parametrize(
    "markup",
    [
        "<style>table th {background: navy} th {color: white}</style><table><tr><th>yes</table>",
        "<div style='background: url(sea.png); background-color: white'><p style='color:#fff'>yes",
        "<link rel=stylesheet href=site.css><p style='color:#fff'>yes",
        "<style>@import 'site.css'; p {color: #fff}</style><p>yes",
        "<style>p::before {position: absolute; background: #000} p {color: #fff}</style><p>yes",
        "<p style='color:#fff; background: var(--brand)'>yes",
        "<img src=sea.png><p style='color:#fff; position:absolute'>yes",
        "<body bgcolor=black text=white>yes",
        "<script src=fade.js></script><p style='opacity:0'>yes",
        "<s style='text-decoration:none'>yes</s>",
        "<i class=tick></i><span style='clip: rect(1px 1px 1px 1px)'>yes</span>",
    ],
)
def test_html_that_is_seen_or_may_be(markup):
    assert read(markup, "a.html").text == "yes"


def test_slides():
    deck = Presentation()

    def add(slide, text, left=1):
        box = slide.shapes.add_textbox(Inches(left), Inches(len(slide.shapes)), Inches(2), Inches(0.5))
        box.text_frame.text = text
        return box, box.text_frame.paragraphs[0].runs[0].font

    plain, dark = (deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(2))
    add(plain, "Struck")[1]._rPr.set("strike", "sngStrike")
    add(plain, "White")[1].color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
    add(plain, "Beside the slide", left=20)
    add(plain, "Black")
    dark.background.fill.solid()
    dark.background.fill.fore_color.rgb = SlideColour(0, 0, 80)
    add(dark, "White on blue")[1].color.rgb = SlideColour(255, 255, 255)
    add(dark, "Blue on blue")[1].color.rgb = SlideColour(0, 0, 80)
    assert texts(saved(deck, "a.pptx")) == ["Black", "White on blue"]


def test_xlsx():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Fee", 10, 20, 30])
    sheet["B1"].font = Font(strike=True)
    sheet["C1"].font = sheet["D1"].font = Font(color="FFFFFF")
    sheet["D1"].fill = PatternFill("solid", fgColor="000080")
    assert texts(saved(book, "a.xlsx")) == ["Fee", "30"]
    sheet.conditional_formatting.add("C1", CellIsRule(">", ["0"], fill=PatternFill(bgColor="000080")))
    assert texts(saved(book, "a.xlsx")) == ["Fee", "20", "30"]


def test_a_run_of_a_cell_has_its_own_font_or_else_the_cell_s():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet, struck, plain = book.add_worksheet(), book.add_format({"font_strikeout": True}), book.add_format()
        sheet.write_rich_string("A1", "May ", plain, "June", struck)
        sheet.write_rich_string("B1", "Pay ", struck, "10 ", plain, "20")
    assert texts(read(stream.getvalue(), "a.xlsx")) == ["June", "Pay 20"]


def test_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    looks = [
        "",
        "font: struck_out on",
        "font: colour white",
        "font: colour white; pattern: pattern 1, fore_colour blue",
    ]
    for column, look in enumerate(looks):
        sheet.write(0, column, 10 * column or "Fee", xlwt.easyxf(look))
    sheet.write_rich_text(0, 4, [("May ", xlwt.easyfont("struck_out on")), ("June", xlwt.Font())])
    assert texts(saved(book, "a.xls")) == ["Fee", "30", "June"]


@pytest.mark.parametrize(
    ("text", "quotable"),
    [
        ("Pay ~~ten\nor~~ twenty <del>or so</del>", ["Pay", "twenty"]),
        ("Pay <!-- ten\n\n# or -->\n\ntwenty", ["Pay", "twenty"]),
        ("Fee: ~~10~~\nTax: ~~1~~ 2", ["Fee", "Tax", "2"]),
        ("| Item | Fee |\n| --- | --- |\n| Oar | ~~7~~ 9 |", ["Item", "Fee", "Oar", "9"]),
        ("Type `~~a~~` for ~5 or ~~6", ["Type `~~a~~` for ~5 or ~~6"]),
    ],
)
def test_markdown_keeps_its_text_but_the_model_is_not_shown_it(text, quotable):
    [passage] = whole_parts(Document(text))
    assert [each.strip() for each, _ in view_of(passage).quotable() if each.strip()] == quotable
    assert read(text, "a.md").text == text
