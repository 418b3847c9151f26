import pytest
from marked_up import blocks, fields, headings_of, read, texts

from rasor import RasorError, RasorWarning

HEAD = r"""{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}
{\f2\fcharset204 Arial;}{\f3\fcharset128 Gothic;}}{\stylesheet{\s1\b heading 1;}}{\info{\title no}}{\*\unknown no}"""


def rtf(body):
    return read(HEAD + body + "}", "a.rtf")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Zo\'eb \'805 {\f2\'c4\'e0} {\f3\'93\'8c\'8b\'9e} \{a\\b\}", r"Zoë €5 Да 東京 {a\b}"),
        (r"\u8364?5 {\uc2\u8364\'33\'345} {\uc0\u8364 5} \u-10179?\u-8704?", "€5 €5 €5 😀"),
        ("12\r\n34\\~kg\\line a\\tab b", "1234\xa0kg\na\tb"),
        (r"$450{\super 2}, 10\super 6\nosupersub , 5 {\f1 m}g, 7{\up6 1}", "$450[2], 10⁶, 5 µg, 7[1]"),
        (r"2{\mmath{\*\moMath{\mf{\mfPr{\mctrlPr}}{\mnum{\mr 1}}{\mden{\mr 3}}}}{\mmathPict{\pict 00}}}", "2 1/3"),
        (r"a{\v no}\v no\v0 b{\deleted no\par}{\revised c}{\pict\bin2 }}00}", "abc"),
        (r'{\field{\*\fldinst HYPERLINK "no"}{\fldrslt Oslo}}', "Oslo"),
    ],
)
def test_characters_and_numbers(body, expected):
    assert rtf(body).text == expected


def test_headings_lists_and_notes():
    body = r"""{\header Acme\par}{\footer\chpgn\par}\pard\s1 Rent\par\pard{\listtext 1.\tab}It is $450{\super\chftn}
{\footnote{\super\chftn} Net.}{\*\atnauthor Mara}{\*\annotation Low.}\par{\pntext\f1\'b7\tab}Paid
{\shp{\*\shpinst{\sp{\sn no}}{\shptxt Boxed\par}}{\shprslt Boxed\par}}\par"""
    assert blocks(rtf(body)) == [
        ("heading", "Rent"),
        ("item", "1. It is $450[1]"),
        ("note", "[1] Net."),
        ("note", "Comment by Mara: Low."),
        ("item", "• Paid"),
        ("paragraph", "Boxed"),
        ("note", "Acme"),
    ]


def test_merged_cells_and_a_table_in_a_table():
    edges = r"\cellx1000\cellx2000\cellx3000\cellx4010\pard\intbl "
    inner_row = r"{\*\nesttableprops\trowd\cellx300\cellx600\cellx900\nestrow}{\nonesttables\par}"
    inner = rf"\itap2 Size\nestcell Cost\nestcell Left\nestcell{inner_row}Big\nestcell 5\nestcell 6\nestcell{inner_row}"
    body = r"\trowd\cellx2000\cellx4000\intbl Goods\cell Sales\cell\row"
    body += rf"\trowd{edges}Region\cell Product\cell 2029\cell 2030\cell\row"
    body += rf"\trowd\clvmgf{edges}North\cell Rope\cell 12\cell{inner}\pard\intbl\cell\row"
    body += rf"\trowd\clvmrg{edges}\cell Chain\cell 48\cell 75\cell\row\pard After\par"
    document = rtf(body)
    beside, above = headings_of(document, "75")
    assert (beside[0], above) == ("North", ("Sales", "2030"))
    assert headings_of(document, "5") == (("Big",), ("Cost",))
    assert blocks(document)[-1] == ("paragraph", "After")


def test_filled_forms():
    def field(code, settings="", result=""):
        return rf"{{\field{{\*\fldinst{{ {code} }}{{\*\formfield{{{settings}}}}}}}{{\fldrslt {result}}}}}\par "

    body = "Name: " + field("FORMTEXT", result="Mara") + "Spouse: " + field("FORMTEXT")
    body += "Smoker " + field("FORMCHECKBOX", r"\ffres25\ffdefres1")
    body += "Colour: " + field("FORMDROPDOWN", r"\ffres1{\*\ffl Red}{\*\ffl Blue}")
    assert fields(rtf(body)) == [("Name", "Mara"), ("Spouse", ""), ("Smoker", "Yes"), ("Colour", "Blue")]
    assert fields(rtf(r"Smoker {\field{\*\fldinst FORMCHECKBOX}}")) == []  # its state was not saved


def test_a_file_that_is_cut_short_is_read_with_a_warning():
    for end in (r"{\b Os", r"{\b O}s"):
        with pytest.warns(RasorWarning, match="cut short"):
            assert texts(read(HEAD + end, "a.rtf")) == ["Os"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), ("Oslo", "no RTF file"), (HEAD + "{" * 9999, "nested too deeply")],
    ids=range(3),
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(content, cause):
    with pytest.raises(RasorError, match=rf"a\.rtf .*{cause}"):
        read(content, "a.rtf")
