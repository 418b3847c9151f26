import re

import docx
import pytest
from marked_up import blocks, fields, headings_of, paragraph, read, run, texts, word, word_parts, zipped

from rasor import RasorError, RasorWarning, Reader, read_document

RAISED, LOWERED = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'


def style(name, content, based_on=""):
    return f'<w:style w:styleId="{name}"><w:basedOn w:val="{based_on}"/>{content}</w:style>'


def styled(name):
    return f'<w:pStyle w:val="{name}"/>'


def field(code, result="", settings=""):
    def edge(kind, inner=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'

    code = code if code.startswith("<") else f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    shown = edge("separate") + run(result) if result else ""
    return edge("begin", f"<w:ffData>{settings}</w:ffData>") + code + shown + edge("end")


def control(content, settings="<w:text/>"):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def table(*rows):
    def cell(content):
        return f"<w:tc>{content if content.startswith('<') else paragraph(content)}</w:tc>"

    return f"<w:tbl>{''.join('<w:tr>' + ''.join(map(cell, row)) + '</w:tr>' for row in rows)}</w:tbl>"


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def test_a_file_by_another_writer(tmp_path):
    document = docx.Document()
    document.add_heading("Lease", 0)
    document.add_heading("Payment", 1)
    rent = document.add_paragraph("The monthly rent is $450", "List Number")
    rent.add_run("2").font.superscript = True
    rent.add_run(" or $900").font.hidden = True
    rent.add_run(" and is due on the first day.")
    document.add_comment(rent.runs[0], "Too low.", author="Mara")
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.save(tmp_path / "a.docx")
    found = read_document(tmp_path / "a.docx")
    assert blocks(found) == [
        ("heading", "Lease"),
        ("heading", "Payment"),
        ("item", "1. The monthly rent is $450[2] and is due on the first day."),
        ("note", "Comment by Mara: Too low."),
        ("note", "Draft"),
    ]
    assert [block.section for block in found.blocks[2:]] == [("Lease", "Payment")] * 2 + [()]


def test_an_answer_ends_before_a_note_mark():
    rent = paragraph("1. The monthly rent is $450", run("2", RAISED), " and is due on the first day.")
    document = word(
        paragraph("Lease") + paragraph("Payment") + rent + paragraph("Comment by Mara: Too low.") + paragraph("Draft")
    )
    assert Reader.load().answer("How much is the monthly rent?", document)[0].text == "$450"


def test_merged_cells_and_headings_over_two_rows(tmp_path):
    rows = [["Region", "Product", "Sales", ""], ["", "", "2029", "2030"], ["North", "Rope", "12", "300"]]
    rows += [["", "Chain", "48", "75"], ["South", "Anchor", "95", "20"]]
    document = docx.Document()
    grid = document.add_table(5, 4)
    for first, last in [((0, 0), (1, 0)), ((0, 1), (1, 1)), ((0, 2), (0, 3)), ((2, 0), (3, 0))]:
        grid.cell(*first).merge(grid.cell(*last))
    for row, line in enumerate(rows):
        for column, text in enumerate(line):
            grid.cell(row, column).paragraphs[0].add_run(text)
    document.save(tmp_path / "a.docx")
    beside, above = headings_of(read_document(tmp_path / "a.docx"), "75")
    assert (beside[0], above) == ("North", ("Sales", "2030"))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (["$450", run("1", RAISED), run("2", RAISED), " a month"], "$450[12] a month"),
        (["$450", run("2", '<w:rStyle w:val="Mark"/>')], "$450[2]"),
        (["$450", run("2", '<w:position w:val="8"/>')], "$450[2]"),
        ([run("$4", '<w:position w:val="8"/>'), run("50", '<w:position w:val="8"/>')], "$450"),
        (["3 × 10", run("6", RAISED), " of CO", run("2", LOWERED)], "3 × 10⁶ of CO2"),
        (["the 1", run("st", RAISED), " 50 m", run("2", RAISED)], "the 1st 50 m²"),
        (["2", run("1", RAISED), "/", run("3", LOWERED), " cups"], "2 1/3 cups"),
        ([run("30", "<w:strike/>"), "45 days"], "45 days"),
        (["50 ", '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "g"], "50 µg"),
        ([run("\uf0a3", '<w:rFonts w:ascii="Symbol"/>'), "5 ", run("m", '<w:rFonts w:ascii="Symbol"/>')], "≤5 µ"),
        (["5 ", field('SYMBOL 177 \\f "Symbol" \\s 12'), " 1"], "5 ± 1"),
        (["2", field("EQ \\f(1,3)")], "2 1/3"),
        (["10", "<w:r><w:noBreakHyphen/></w:r>", "20", "<w:r><w:drawing/></w:r>", "5"], "10-20 5"),
        (["Pay ", field(field("MERGEFIELD n", "7"), "9"), " now"], "Pay 9 now"),
        (["Notice\t", field("PAGEREF x", "7")], "Notice"),
        (["2", f"<m:oMath><m:f><m:num>{math(1)}</m:num><m:den>{math(3)}</m:den></m:f></m:oMath>"], "2 1/3"),
        (
            [
                f"<m:oMath>{math(1)}{math(2)}<m:f><m:num>{math('a+b')}</m:num><m:den>{math('2c')}</m:den></m:f></m:oMath>"
            ],
            "12(a+b)/(2c)",
        ),
        (
            [
                f"<m:oMath><m:sSup><m:e>{math(25)}</m:e><m:sup>{math(2)}</m:sup></m:sSup>{math('=')}"
                f"<m:rad><m:deg/><m:e><m:d><m:e>{math('x')}</m:e></m:d></m:e></m:rad></m:oMath>"
            ],
            "25²=√(x)",
        ),
    ],
)
def test_no_number_changes_its_value(content, expected):
    assert word(paragraph(*content), styles=style("Mark", f"<w:rPr>{RAISED}</w:rPr>")).text == expected


def test_hidden_text_is_left_out_however_it_is_hidden():
    styles = style("Hidden", "<w:rPr><w:vanish/></w:rPr>", "Heir") + style("Heir", "", "Hidden")
    body = paragraph("a", run("no", "<w:vanish/>"), run("no", '<w:rStyle w:val="Heir"/>'), "b")
    body += paragraph("no", run("c", '<w:vanish w:val="0"/>'), settings=styled("Heir"))
    assert texts(word(body, styles=styles)) == ["ab", "c"]


def test_tracked_changes_are_accepted():
    gone = f"<w:del><w:r><w:delText>800</w:delText></w:r></w:del><w:moveFrom>{run('700')}</w:moveFrom>"
    body = paragraph("Rent is ", gone, settings="<w:rPr><w:del/></w:rPr>") + paragraph(f"<w:ins>{run('900')}</w:ins>")
    body += table(["Old"], ["New"]).replace("<w:tr>", "<w:tr><w:trPr><w:del/></w:trPr>", 1)
    assert texts(word(body)) == ["Rent is 900", "New"]


def test_headings_by_style_and_outline_level():
    styles = style("Titre1", '<w:name w:val="heading 1"/>') + style("Part", "", "Titre1")
    clause = "The tenant pays the rent on the first day of each month."
    body = paragraph("Terms", settings=styled("Part")) + paragraph("Rent", settings='<w:outlineLvl w:val="1"/>')
    document = word(body + paragraph(clause, settings=styled("Titre1")), styles=styles)
    assert blocks(document) == [("heading", "Terms"), ("heading", "Rent"), ("item", clause)]
    assert document.blocks[-1].section == ("Terms", "Rent")


def test_bold_lines_are_headings_only_where_none_is_marked():
    body = paragraph(run("Rent", "<w:b/>")) + paragraph("It is low.")
    assert word(body).blocks[-1].section == ("Rent",)
    assert word(paragraph("Terms", settings=styled("Heading1")) + body).blocks[-1].section == ("Terms",)


def test_notes_follow_their_paragraph_and_go_with_deleted_text():
    def refer(kind, key):
        return f'<w:r><w:rPr>{RAISED}</w:rPr><w:{kind}Reference w:id="{key}"/></w:r>'

    def notes(kind, **content):
        return "".join(f'<w:{kind} w:id="{key}">{paragraph(text)}</w:{kind}>' for key, text in content.items())

    body = paragraph("10", f"<w:del>{refer('footnote', 'a')}</w:del>", refer("footnote", "b"), refer("endnote", "a"))
    footnotes, endnotes = notes("footnote", a="no", b="Net.", c="Loose."), notes("endnote", a="See law.")
    assert blocks(word(body + paragraph("End"), footnotes=footnotes, endnotes=endnotes)) == [
        ("paragraph", "10[1][i]"),
        ("note", "[1] Net."),
        ("note", "[i] See law."),
        ("paragraph", "End"),
        ("note", "Loose."),
    ]


def test_text_boxes_once_and_only_the_headers_in_use():
    box = f"<w:drawing><w:txbxContent>{paragraph('In a box.')}</w:txbxContent></w:drawing>"
    choices = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    twice = f"<w:r><mc:AlternateContent>{choices}</mc:AlternateContent></w:r>"
    section = """<w:sectPr><w:headerReference w:type="first" r:id="header1"/><w:footerReference r:id="footer"/>
        <w:headerReference w:type="default" r:id="header2"/></w:sectPr>"""
    footer = paragraph("Page ", field("PAGE", "2"), " of ", field("NUMPAGES", "9"))
    found = word(paragraph("Text", twice) + section, header1=paragraph("no"), header2=paragraph("Acme"), footer=footer)
    assert texts(found) == ["Text", "In a box.", "Acme"]


def test_filled_forms():
    def box(ticked):
        return control(run("?"), f'<w14:checkbox><w14:checked w14:val="{ticked}"/></w14:checkbox>')

    prompt = control(run("Click here to enter text."), "<w:showingPlcHdr/>")
    menu = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/></w:ddList>'
    lines = [
        paragraph("Name: ", control(run("Mara")), "\tSpouse: ", prompt),
        paragraph("City\t", field("FORMTEXT", "Oslo")),
        paragraph("Phone: ", field("FORMTEXT", "\u2002" * 5)),
        paragraph("Colour: ", field("FORMDROPDOWN", settings=menu)),
        paragraph("Married? ", box(0), " Yes ", box(1), " No"),
        paragraph(field("FORMCHECKBOX", settings="<w:checkBox><w:checked/></w:checkBox>"), " Smoker"),
        paragraph("Why did you leave?") + control(paragraph("For work")),
        table(["Employer", paragraph(prompt)], ["Role", paragraph(control(run("Pilot")))]),
        paragraph("This binds ", control(run("Acme")), " and ", prompt, " from today."),
    ]
    document = word("".join(lines))
    assert fields(document) == [
        *[("Name", "Mara"), ("Spouse", ""), ("City", "Oslo"), ("Phone", ""), ("Colour", "Blue"), ("Married?", "No")],
        *[("Smoker", "Yes"), ("Why did you leave?", "For work"), ("Employer", ""), ("Role", "Pilot")],
    ]
    assert texts(document)[-1] == "This binds Acme and ____ from today."


def test_a_value_that_a_program_put_in_place_of_the_prompt_is_read():
    settings = '<w:placeholder><w:docPart w:val="P"/></w:placeholder><w:showingPlcHdr/>'
    glossary = f"""<w:docPart><w:docPartPr><w:name w:val="P"/></w:docPartPr>
        <w:docPartBody>{paragraph("Type")}</w:docPartBody></w:docPart>"""
    body = "".join(paragraph("Name: ", control(run(text), settings)) for text in ("Type", "Mara"))
    assert fields(word(body, glossaryDocument=glossary)) == [("Name", ""), ("Name", "Mara")]


def test_a_table_in_a_table_keeps_its_own_headings():
    inner = table(["Size", "Price", "Stock"], ["Small", "5", "70"]) + paragraph()
    document = word(table(["Item", "Maker", "Sizes"], ["Rope", "Acme", inner], ["Chain", "Borg", "one"]))
    assert headings_of(document, "Borg") == (("Chain",), ("Maker",))
    assert headings_of(document, "5") == (("Small",), ("Price",))


def test_strict_open_xml_and_related_endings():
    def strict(xml):
        return re.sub(
            r"schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006", r"purl.oclc.org/ooxml/\1", xml
        )

    parts = word_parts(paragraph("10", run("6", RAISED), run("no", "<w:vanish/>")))
    assert read(zipped({name: strict(xml) for name, xml in parts.items()}), "a.docx").text == "10⁶"
    assert {read(zipped(parts), name).text for name in ("a.docm", "A.DOTX", "a.doc")} == {"10⁶"}


def test_rtf_and_web_pages_under_the_name_of_a_word_file_or_inside_one():
    assert read(r"{\rtf1 Oslo}", "a.doc").text == read("<html><p>Oslo", "a.doc").text == "Oslo"
    parts = word_parts(paragraph("Before") + '<w:altChunk r:id="aFChunk"/>', aFChunk="")
    parts["word/aFChunk.xml"] = (
        "MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\nOs=\nlo"
    )
    assert texts(read(zipped(parts), "a.docx")) == ["Before", "Oslo"]


def test_an_embedded_object_is_named():
    with pytest.warns(RasorWarning, match="embedded objects"):
        word(paragraph("See", "<w:r><w:object><w:OLEObject/></w:object></w:r>"))


def test_an_entity_is_not_expanded(tmp_path):
    (tmp_path / "other.txt").write_text("no")
    parts = word_parts(paragraph("Oslo&a;&b;"))
    entities = f'<!DOCTYPE d [<!ENTITY a SYSTEM "{(tmp_path / "other.txt").as_uri()}"><!ENTITY b "no">]>'
    parts["word/document.xml"] = entities + parts["word/document.xml"]
    assert read(zipped(parts), "a.docx").text == "Oslo"


WHOLE = zipped(word_parts(paragraph("Oslo")))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"", "empty"),
        ("a.docx", WHOLE[:-40], "cut short"),
        ("a.docx", zipped({"a.txt": "x"}), "main part is missing"),
        ("a.docx", zipped(word_parts("<w:p>")), "garbled"),
        ("a.docx", zipped(word_parts("<w:sdt>" * 3000 + "</w:sdt>" * 3000)), "nested too deeply"),
        ("a.docx", zipped(word_parts(paragraph())), "no text"),
        ("a.docx", zipped(word_parts(paragraph("Oslo")) | {"filling": bytes(2**21)}), "more than 1 MiB"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.doc", b"\xd0\xcf\x11\xe0 and so on", r"old Office format.*\.docx"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(name, content, cause):
    with pytest.raises(RasorError, match=f"{name} .*{cause}"):
        read(content, name, limit=2**20)


@pytest.mark.parametrize(
    ("data", "settings", "expected"),
    [
        ("Bergen", "<w:text/>", "Bergen"),
        ("Bergen", "<w:text/><w:showingPlcHdr/>", "Bergen"),
        ("", "<w:text/>", ""),
        ("b", '<w:dropDownList><w:listItem w:value="b" w:displayText="Bergen"/></w:dropDownList>', "Bergen"),
        ("2030-05-03T00:00:00", '<w:date w:fullDate="2030-01-01T00:00:00Z"/>', "2030-05-03"),
        ("2030-05-03T00:00:00", '<w:date w:fullDate="2030-05-03T00:00:00Z"/>', "As saved"),
    ],
)
def test_a_bound_control_shows_its_data(data, settings, expected):
    binding = """<w:dataBinding w:prefixMappings="xmlns:t='urn:trip'" w:xpath="/t:trip[1]/@to" w:storeItemID="{a1}"/>"""
    parts = word_parts(paragraph("Port: ", control(run("As ") + run("saved"), binding + settings)), customXml="")
    parts["word/customXml.xml"] = f'<trip xmlns="urn:trip" to="{data}"/>'
    parts["word/_rels/customXml.xml.rels"] = '<Relationships><Relationship Target="about.xml"/></Relationships>'
    parts["word/about.xml"] = '<item itemID="{A1}"/>'
    assert fields(read(zipped(parts), "a.docx")) == [("Port", expected)]


def test_a_chart_is_read_as_a_table():
    def point(name, text):
        return f'<w14:{name}><w14:pt idx="0"><w14:v>{text}</w14:v></w14:pt></w14:{name}>'

    chart = f"<w14:ser>{point('tx', 'Fares')}{point('cat', 'May')}{point('val', 420)}</w14:ser>"
    document = word(paragraph('<w:r><w:drawing><w14:chart r:id="chart"/></w:drawing></w:r>'), chart=chart)
    assert headings_of(document, "420") == (("May",), ("Fares",))
