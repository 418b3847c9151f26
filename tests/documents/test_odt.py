import pytest
from marked_up import blocks, fields, headings_of, read, texts, zipped

from rasor import RasorError

NAMES = {"fo": "xsl-fo-compatible", "draw": "drawing"} | {
    name: name for name in ("office", "style", "text", "table", "form")
}
NAMESPACES = " ".join(
    f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for short, name in NAMES.items()
)
NAMESPACES += ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/"'
STYLES = """<office:styles>
    <style:style style:name="Up" style:family="text">
        <style:text-properties style:text-position="super 58%"/></style:style>
    <style:style style:name="Off" style:family="text"><style:text-properties text:display="none"/></style:style>
    <style:style style:name="Heir" style:family="text" style:parent-style-name="Off"/>
    <style:style style:name="Sym" style:family="text"><style:text-properties style:font-name="Symbol1"/></style:style>
    <text:outline-style style:name="Outline">
        <text:outline-level-style text:level="1" style:num-format="I" style:num-prefix="Part "/>
    </text:outline-style>
    <text:list-style style:name="L">
        <text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
        <text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/>
    </text:list-style></office:styles>"""


def odt(body, styles="", others=None):
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    parts = {"content.xml": content, "styles.xml": STYLES + styles}
    parts = {name: f"<office:document {NAMESPACES}>{xml}</office:document>" for name, xml in parts.items()}
    return read(zipped(parts | (others or {})), "a.odt")


def p(text):
    return f"<text:p>{text}</text:p>"


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def cell(text, settings=""):
    return f"<table:table-cell {settings}>{p(text)}</table:table-cell>"


def row(*cells, settings=""):
    inner = "".join(each if each.startswith("<") else cell(each) for each in cells)
    return f"<table:table-row {settings}>{inner}</table:table-row>"


def test_headings_and_lists_have_their_numbers():
    def item(content, settings=""):
        return f"<text:list-item {settings}>{content}</text:list-item>"

    inner = f"<text:list>{item(p('b'))}{item(p('c'))}</text:list>"
    body = f"""<text:h text:outline-level="1">Rent</text:h>
        <text:list text:style-name="L">{item(p("a") + inner)}</text:list>
        <text:h text:outline-level="1">Law</text:h>
        <text:list text:style-name="L" text:continue-numbering="true">{item(p("d") + p("more"))}</text:list>
        <text:list text:style-name="L">{item(p("e"))}{item(p("f"), 'text:start-value="7"')}</text:list>"""
    document = odt(body)
    assert texts(document) == ["Part I Rent", "1. a", "1.a b", "1.b c", "Part II Law", "2. d", "more", "1. e", "7. f"]
    assert document.blocks[-1].section == ("Part II Law",)


def test_no_number_changes_its_value():
    frame = '<draw:frame><draw:object xlink:href="./Object 1"/></draw:frame>'
    formula = {"Object 1/content.xml": "<math><mfrac><mn>1</mn><mn>3</mn></mfrac></math>"}
    body = p(f"$450{span('Up', 2)}, 10{span('Up', 6)}, 2{frame}, 5<text:s/>{span('Sym', 'm')}g")
    assert odt(body, others=formula).text == "$450[2], 10⁶, 2 1/3, 5 µg"


def test_hidden_and_deleted_text_is_left_out():
    body = f"""<text:tracked-changes><text:deletion>{p("no")}</text:deletion></text:tracked-changes>
        <text:section text:display="none">{p("no")}</text:section>{p(f"y{span('Heir', 'no')}es")}"""
    assert odt(body).text == "yes"


def test_notes_comments_boxes_and_headers():
    note = (
        f"<text:note><text:note-citation>1</text:note-citation><text:note-body>{p('Net.')}</text:note-body></text:note>"
    )
    comment = f"<office:annotation><dc:creator>Mara</dc:creator>{p('Low.')}</office:annotation>"
    box = f"<draw:frame><draw:text-box>{p('Boxed')}</draw:text-box></draw:frame>"
    page = f"""<office:master-styles><style:master-page><style:header>{p("Acme")}</style:header>
        <style:footer>{p("<text:page-number>2</text:page-number>")}</style:footer>
        </style:master-page></office:master-styles>"""
    assert blocks(odt(p(f"$450{note}{comment}{box} due"), page)) == [
        ("paragraph", "$450[1] due"),
        ("note", "[1] Net."),
        ("note", "Comment by Mara: Low."),
        ("paragraph", "Boxed"),
        ("note", "Acme"),
    ]


def test_filled_forms():
    body = """<office:forms><form:form><form:text form:id="a" form:current-value="Mara"/>
        <form:checkbox form:id="b" form:label="Smoker" form:current-state="checked"/></form:form></office:forms>"""
    body += p('Name: <draw:control draw:control="a"/>') + p('<draw:control draw:control="b"/>')
    body += p("Spouse: <text:placeholder>no</text:placeholder>") + p("City: <text:text-input>Oslo</text:text-input>")
    assert fields(odt(body)) == [("Name", "Mara"), ("Smoker", "Yes"), ("Spouse", ""), ("City", "Oslo")]


def test_merged_and_repeated_cells():
    many = 'table:number-rows-repeated="1000000000"'
    rows = row("Region", "Product", "Price", "Cost", "Stock")
    rows += row(cell("North", 'table:number-rows-spanned="2"'), "Rope", "12", "9", "300")
    rows += row("<table:covered-table-cell/>", "Chain", cell("48", 'table:number-columns-repeated="2"'), "75")
    rows += row(cell("", 'table:number-columns-repeated="1000000000"'), settings=many)
    document = odt(f"<table:table>{rows}</table:table>")
    beside, above = headings_of(document, "75")
    assert (beside[0], above, texts(document).count("48")) == ("North", ("Stock",), 2)
    with pytest.raises(RasorError, match="too many times"):
        odt(f"<table:table>{row('a', 'b', settings=many)}</table:table>")


def test_a_locked_file_is_named():
    with pytest.raises(RasorError, match=r"a\.odt is encrypted"):
        odt(p("x"), others={"META-INF/manifest.xml": "<manifest:encryption-data/>"})
