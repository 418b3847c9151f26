import pytest
from marked_up import blocks, fields, headings_of, read, texts, zipped

from rasor import RasorError, RasorWarning


def html(markup):
    return read(markup, "a.html")


def test_it_is_what_a_browser_shows():
    markup = """<title>Port</title><style>p {}</style><script>x = "<p>no"</script><!-- no --><h1>Fer<b>ries</b></h1>
        <div>Fish &amp;\r\n  chips<p>One<br>two<p hidden>no</p>after</div><ul><li>a<li>b</ul><pre>x\n  y</pre>end"""
    document = html(markup)
    assert texts(document) == ["Port", "Ferries", "Fish & chips", "One\ntwo", "after", "• a", "• b", "x\n  y", "end"]
    assert document.blocks[-1].section == ("Port", "Ferries")


@pytest.mark.parametrize(
    "markup",
    [
        '<p style="COLOR: red; Display : none !important">no</p>yes',
        '<div style="visibility:hidden">no <b style="visibility:visible">yes</b> no</div>',
        "<style>/* .b {display:none} */ i, .a {display:none}</style><i>no</i><p class='c a'>no<p class=b>yes",
        "<style>#a p {display:none} p {display:block}</style><div id=a><p>no</div><p>yes",
        "<style>.tab {display:none} .tab.open {display:block}</style><p class=tab>no<p class='tab open'>yes",
        "<style>p {display:none}</style><p>no<p style='display:block'>yes",
        "<style>@media print {p {display:none}} @media screen {i {display:none}}</style><p>yes<i>no</i>",
        "<style>body {display:none} p:odd(, p::after, p:hover {display:none}</style><p>yes",
        "<del>no</del><ins>yes</ins><dialog>no</dialog><input type=hidden value=no><input type=password value=no>",
        "<div style='max-height:0;overflow:hidden'>no</div><p style='font-size:0px'>no</p>yes",
        "<div style='font-size:0'><p style='font-size:14px'>yes</p></div>",
        "<table><tr hidden><td>no<tr><td>yes<td style='display:none'>no</table>",
    ],
)
def test_hidden_text_is_left_out(markup):
    assert html(markup).text == "yes"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("$450<sup>2</sup> a month", "$450[2] a month"),
        ("10<sup>6</sup> and 10<sup><a href=#n>6</a></sup> and 10<sup>-3.5</sup>", "10⁶ and 10[6] and 10^(-3.5)"),
        ("$450<a href=#n>2</a> and 7<sup><a href=#n>[3]</a></sup>", "$450[2] and 7[3]"),
        ("<style>.c {vertical-align:super}</style>$450<span class=c>2</span>", "$450[2]"),
        ("$450<span style='position:relative;top:-4pt'>2</span>", "$450[2]"),
        ("<sup>$</sup>19<sup>99</sup> at 25<sup>o</sup>C", "$19[99] at 25°C"),
        ("2<sup>1</sup>&frasl;<sub>3</sub> of 101<sub>2</sub>", "2 1/3 of 101₂"),
        ("50 <font face=Symbol>m</font>g", "50 µg"),
        ("<div style='display:flex'><span>12</span><span>34</span></div>", "12 34"),
        ("<span>Qty 5</span><span style='margin-left:20px'>200</span>", "Qty 5 200"),
        ("<span style='float:left'>12</span>4 rooms", "12 4 rooms"),
        ("1<span style='margin-left:0.1em'>200</span>", "1200"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mn>3</mn></mfrac></math>", "2 1/3"),
        ("<math><msup><mn>10</mn><mrow><mo>-</mo><mn>6</mn></mrow></msup><msqrt><mn>2</mn></msqrt></math>", "10⁻⁶√2"),
        (
            "<span><math><semantics><mfrac><mn>1</mn><mn>3</mn></mfrac><annotation>no</annotation></semantics></math>"
            "</span><span aria-hidden=true>31</span>",
            "1/3",
        ),
    ],
)
def test_no_number_changes_its_value(markup, expected):
    assert html(markup).text == expected


def test_lists_have_their_numbers():
    markup = """<ol start=4><li><p>a<p>more<ol type=i><li>b<li hidden>no<li value=9>c</ol><li>d</ol>
        <ol reversed style="list-style: upper-alpha inside"><li>e<li>f</ol>"""
    assert texts(html(markup)) == ["4. a", "more", "i. b", "ix. c", "5. d", "B. e", "A. f"]


def test_merged_cells_and_headings_over_two_rows():
    document = html("""<table><caption>Stock</caption><tfoot><tr><td colspan=2>Total<td>60<td>375
        <thead><tr><td rowspan=2>Region<td rowspan=9>Product<td colspan=2>Sales<tr><td>2029<td>2030
        <tbody><tr><td rowspan=0>North<td>Rope<td>12<td>300<tr><td>Chain<td>48<td>75</table>""")
    beside, above = headings_of(document, "75")
    assert (beside[0], above) == ("North", ("Sales", "2030"))
    assert (texts(document)[0], texts(document)[-1]) == ("Stock", "375")


@pytest.mark.parametrize("label", ["<td>{}", "<td>{}:", "<th>{}"])
def test_a_blank_value_in_a_table_of_labels_stays_blank(label):
    pairs = [("Name", "Tom"), ("Spouse", ""), ("Contact", "Mara")]
    assert fields(html("<table>" + "".join(f"<tr>{label.format(name)}<td>{value}" for name, value in pairs))) == pairs


def test_a_bold_first_row_is_a_header():
    document = html("<table><tr><td><b>Name</b><td><b>Role</b><tr><td>Mara<td>Pilot<tr><td>Tom<td>Cook</table>")
    assert headings_of(document, "Cook") == (("Tom",), ("Role",))


def test_signs_in_cells_of_their_own_stay_with_their_figures():
    document = html("""<table><tr><td><td colspan=3>2029<td colspan=3>2030
        <tr><td>Loss<td>$<td>(1,200<td>)<td>$<td>900<td>
        <tr><td>Margin<td colspan=2>4<td>%<td colspan=2>7<td>%</table>""")
    assert headings_of(document, "$(1,200)") == (("Loss",), ("2029",))
    assert headings_of(document, "7%") == (("Margin",), ("2030",))


def test_tables_that_only_lay_out_text():
    line = "The ferry leaves from Oslo."
    assert blocks(html("<table><tr><td>Menu<td>" + f"<p>{line}" * 50))[1:] == [("paragraph", line)] * 50
    assert blocks(html(f"<table><tr><td>(a)<td>{line}</table>")) == [("item", f"(a) {line}")]
    page = html(f"<table><tr><td>Logo<td>Home<tr><td>Menu<td><h2>Ferries</h2>{line}</table>")
    assert page.blocks[-1].section == ("Ferries",)


def test_huge_spans_and_deep_pages_are_read():
    document = html("<table>" + "<tr><td rowspan=1000000000 colspan=1000000000>a<td>b" * 600)
    assert len(document.blocks) == 1200
    assert html("<div>" * 1900 + "<font>" * 3000 + "Oslo").text == "Oslo"


@pytest.mark.parametrize("opening", ["<div>", "<p><b class=x>", "<section><span>", "<table><tr><td>", "<ul><li>"])
def test_tags_that_are_never_closed(opening):
    lines = [f"Ferry {number}" for number in range(2100)]
    page = html("".join(opening + line for line in lines) + "<div hidden><div>no</div>no</div>")
    assert [text.lstrip("• ") for text in texts(page)] == lines


def test_filled_forms():
    markup = """<form><label for=a>Name</label> <input id=a value=Mara><br>
        <label>Spouse <input placeholder="e.g. Tom"></label>
        <div><label>City</label></div><div><select><option>Bergen<option selected>Oslo</select></div>
        <p>Title: <select><option value="">Choose<option>Dr</select>
        <p><input id=b value=555><label for=b>Phone</label>
        <p><label for=c>Notes</label><br><textarea id=c>None at all</textarea>
        <fieldset><legend>Contact by</legend><p><label><input type=radio name=r>Post</label>
        <p><input type=radio name=r id=d checked><label for=d>Email</label></fieldset>
        <p><label><input type=checkbox> Smoker</label><p><input type=submit value=Send></form>
        <table><tr><td>Employer:<td><tr><td>Role:<td>Pilot</table>
        <dl><dt>Ship<dd>Aurora<div><dt>Port<dd></div></dl>"""
    document = html(markup)
    assert fields(document) == [
        *[
            ("Name", "Mara"),
            ("Spouse", ""),
            ("City", "Oslo"),
            ("Title", ""),
            ("Phone", "555"),
            ("Notes", "None at all"),
        ],
        *[
            ("Contact by", "Email"),
            ("Smoker", "No"),
            ("Employer", ""),
            ("Role", "Pilot"),
            ("Ship", "Aurora"),
            ("Port", ""),
        ],
    ]
    assert {kind for kind, _ in blocks(document)} == {"label", "value"}


@pytest.mark.parametrize("name", ["a.xhtml", "a.html"])
def test_xhtml_may_close_any_element_at_once(name):
    markup = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head><body><p>Oslo</p>'
    assert read(markup, name).text == "Oslo"
    assert read(f'<?xml version="1.0"?>{markup}<i hidden=""/><p><![CDATA[a<b]]></p>', name).text == "Oslo\n\na<b"


@pytest.mark.parametrize(
    ("head", "encoding", "named"),
    [
        ('<meta charset="iso-8859-1">', "cp1252", None),
        (
            '<!-- <meta charset=koi8-r> --><META HTTP-EQUIV=Content-Type CONTENT="text/html; charset=ascii">',
            "cp1252",
            None,
        ),
        ("<?xml version='1.0' encoding='ISO-8859-15'?>", "iso-8859-15", None),
        ("<meta charset=latin1>", "utf-8-sig", None),
        ("<meta charset=utf-16>", "utf-8", None),
        ("<meta charset=utf-8>", "cp1252", "cp1252"),
        ("", "cp1252", None),
        ("", "utf-16", None),
    ],
)
def test_encodings(head, encoding, named):
    assert read(f"{head}<p>Zoë pays €5".encode(encoding), "a.html", encoding=named).text == "Zoë pays €5"


def test_a_wrongly_declared_encoding_is_named():
    with pytest.warns(RasorWarning, match="--encoding"):
        html("<meta charset=utf-8>Zoë".encode("cp1252"))


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ("<script>draw()</script>", "no text"),
        ("<div>" * 100_000 + "</div>" * 100_000, "nested too deeply"),
        ("<table><tr><td>" * 1500 + "</table>" * 1500, "nested too deeply"),
        ("<math>" + "<mrow>" * 500 + "</mrow>" * 500, "nested too deeply"),
    ],
    ids=range(4),
)
def test_a_page_that_cannot_be_read_is_named_with_the_cause(markup, cause):
    with pytest.raises(RasorError, match=rf"a\.html .*{cause}"):
        html(markup)


BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
    "book/all.opf": """<package><metadata><title>Ferries</title></metadata>
        <manifest><item id="b" href="b.xhtml"/><item id="a" href="text/part%201.xhtml"/></manifest>
        <spine><itemref idref="a"/><itemref idref="b"/></spine></package>""",
    "book/look.css": ".mark {vertical-align: super} .gone {display: none}",
    "book/b.xhtml": '<h1>Ports</h1><aside epub:type="footnote"><p>One way.</p></aside>',
    "book/text/part 1.xhtml": """<head><title>no</title><link rel="stylesheet" href="../look.css"/></head><h1>Fares</h1>
        <p>It costs <span epub:type="pagebreak">7</span>$45<i class="mark">1</i><i class="gone">no</i></p>""",
}


def test_a_book_is_read_in_order_with_its_style_sheets():
    book = read(zipped(BOOK), "a.epub")
    assert texts(book) == ["Ferries", "Fares", "It costs $45[1]", "Ports", "One way."]
    assert (book.blocks[-1].kind, book.blocks[-1].section) == ("note", ("Ferries", "Ports"))


def test_a_locked_or_incomplete_book_is_named():
    def locked(part):
        return zipped(BOOK | {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{part}"/></encryption>'})

    assert "Ports" in read(locked("book/font.otf"), "a.epub").text
    with pytest.raises(RasorError, match="DRM"):
        read(locked("book/b.xhtml"), "a.epub")
    with pytest.warns(RasorWarning, match="lacks 1 of its 2 chapters"):
        read(zipped({name: part for name, part in BOOK.items() if name != "book/b.xhtml"}), "a.epub")


def test_a_picture_of_a_tick_fills_its_cell():
    document = html("<table><tr><th>Feature<th>Basic<th>Pro<tr><td>Backups<td><img alt=No><td><i aria-label=Yes></i>")
    assert headings_of(document, "No") == (("Backups",), ("Basic",))
    assert headings_of(document, "Yes") == (("Backups",), ("Pro",))


def test_boxes_typed_as_brackets():
    assert fields(html("<p>Pets: [ ] Yes [X] No<p>Term: [X] days")) == [("Pets", "No"), ("Term", "[X] days")]
