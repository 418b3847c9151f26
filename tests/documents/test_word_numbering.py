import pytest
from marked_up import paragraph, texts, word


def level(depth, pattern, style="decimal", start=1, more=""):
    settings = f'<w:start w:val="{start}"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{pattern}"/>{more}'
    return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'


def definition(key, *levels):
    return f'<w:abstractNum w:abstractNumId="{key}">{"".join(levels)}</w:abstractNum>' + instance(key, key)


def instance(key, of, overrides=""):
    return f'<w:num w:numId="{key}"><w:abstractNumId w:val="{of}"/>{overrides}</w:num>'


def listed(key, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr>'


def numbers(settings, numbering, styles=""):
    body = "".join(paragraph("x", settings=each) for each in settings)
    return [text.removesuffix("x").strip() for text in texts(word(body, numbering=numbering, styles=styles))]


@pytest.mark.parametrize(
    ("style", "start", "expected"),
    [
        ("decimalZero", 9, ["09", "10"]),
        ("upperRoman", 48, ["XLVIII", "XLIX"]),
        ("lowerLetter", 26, ["z", "aa", "bb"]),
        ("ordinal", 11, ["11th", "12th"]),
        ("ordinal", 21, ["21st", "22nd", "23rd"]),
        ("cardinalText", 120, ["One hundred twenty", "One hundred twenty-one"]),
        ("ordinalText", 19, ["Nineteenth", "Twentieth", "Twenty-first"]),
        ("chineseCounting", 19, ["十九", "二十"]),
        ("decimalEnclosedCircle", 20, ["⑳", "21"]),
        ("upperLetter", 10**9, ["1000000000"]),
        ("bullet", 1, ["•"]),
    ],
)
def test_formats(style, start, expected):
    assert numbers([listed(1)] * len(expected), definition(1, level(0, "%1", style, start))) == expected


def test_levels_begin_again_under_a_higher_one():
    levels = level(0, "Article %1", "upperRoman"), level(1, "%1.%2", more="<w:isLgl/>"), level(2, "(%3)", "lowerLetter")
    found = numbers([listed(1, depth) for depth in (0, 1, 2, 2, 1, 2, 0, 1)], definition(1, *levels))
    assert found == ["Article I", "1.1", "(a)", "(b)", "1.2", "(a)", "Article II", "2.1"]


def test_a_level_may_count_on_through_the_document():
    levels = level(0, "Part %1"), level(1, "%2.", more='<w:lvlRestart w:val="0"/>')
    assert numbers([listed(1, depth) for depth in (0, 1, 0, 1)], definition(1, *levels)) == [
        "Part 1",
        "1.",
        "Part 2",
        "2.",
    ]


def test_lists_of_one_definition_go_on_unless_they_restart():
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = (
        definition(1, level(0, "%1")) + instance(2, 1) + instance(3, 1, restart) + definition(4, level(0, "%1)"))
    )
    assert numbers(map(listed, (1, 4, 2, 3, 3, 0, 4)), numbering) == ["1", "1)", "2", "7", "8", "", "2)"]


def test_numbers_through_styles():
    def style(name, settings, based_on=""):
        return f'<w:style w:styleId="{name}"><w:basedOn w:val="{based_on}"/><w:pPr>{settings}</w:pPr></w:style>'

    named = '<w:numPr><w:numId w:val="1"/></w:numPr>'
    styles = style("Clause", named) + style("Sub", named) + style("Own", "", "Sub") + style("List", named)
    numbering = definition(1, level(0, "%1"), level(1, "%1.%2", more='<w:pStyle w:val="Sub"/>'))
    numbering += definition(2, '<w:numStyleLink w:val="List"/>')
    settings = [f'<w:pStyle w:val="{name}"/>' for name in ("Clause", "Sub", "Own")]
    assert numbers([*settings, settings[0] + listed(0), listed(2)], numbering, styles) == ["1", "1.1", "1.2", "", "2"]


def test_deleted_clauses_are_not_counted():
    kept, gone = paragraph("x", settings=listed(1)), paragraph(settings=listed(1) + "<w:rPr><w:del/></w:rPr>")
    assert texts(word(kept + gone + kept, numbering=definition(1, level(0, "%1.")))) == ["1. x", "2. x"]
