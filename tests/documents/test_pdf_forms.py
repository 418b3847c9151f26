import pytest
from pdf_files import annotation, blocks, box, entry, fields, headings_of, lines, read, rows, rule, text, tick

from rasor._formats.page import Page, Run
from rasor._formats.parts import Content, Pages
from rasor._structure.content import structure_of

FILLED = {"Tenant": "Ines Varga", "Spouse": "", "Monthly rent": "820 euros"}


@pytest.mark.parametrize("label", ["{}:", "{}", "{}: ______________________"])
@pytest.mark.parametrize("lists_its_fields", [True, False])
def test_a_value_stands_beside_its_label(label, lists_its_fields):
    entries = [entry(f"f{n}", value, 130, 150 + 20 * n) for n, value in enumerate(FILLED.values())]
    page = lines(*map(label.format, FILLED), step=20)
    document = read(page, annotations=entries[::-1], lists_its_fields=lists_its_fields)
    assert document.text == "Tenant: Ines Varga\n\nSpouse: \n\nMonthly rent: 820 euros"


@pytest.mark.parametrize("y", [166, 137])
def test_labels_above_or_below_their_fields(y):
    entries = [entry(f"f{n}", value, 50 + 150 * n, y) for n, value in enumerate(FILLED.values())]
    assert fields(read(rows(list(FILLED), xs=(50, 200, 350)), annotations=entries)) == FILLED


def test_choices_and_boxes():
    page = rows(["Any pets?", "Cat", "Dog"], ["", "I need parking"], xs=(50, 135, 195), step=30) + text(
        "Country:", 50, 220
    )
    page += text("Status:", 50, 250) + lines("Single", "Married", x=75, y=265, step=15)
    choice = annotation(
        "/Subtype /Widget /FT /Ch /Ff 131072 /T (c) /V (NO) /Opt [[(SE) (Sweden)] [(NO) (Norway)]]", 120, 220
    )
    boxes = [(False, 120, 150), (True, 180, 150), (False, 120, 180), (False, 60, 265), (True, 60, 280)]
    assert fields(read(page, annotations=[choice, *(tick(f"b{n}", *each) for n, each in enumerate(boxes))])) == {
        "Any pets?": "Dog",
        "Cat": "No",
        "I need parking": "No",
        "Country": "Norway",
        "Status": "Married",
        "Single": "No",
    }


def test_fields_in_a_sentence_and_in_a_table():
    page = rows(["The tenant pays", "euros each month."], xs=(50, 180), y=100) + rows(["Employer", "Years", "Salary"])
    jobs = [("Acme", "3", "$40,000"), ("Birch", "5", "$52,000")]
    entries = [
        entry(f"f{row}{x}", value, x, 166 + 16 * row, width=90)
        for row, job in enumerate(jobs)
        for x, value in zip((50, 200, 300), job, strict=True)
    ]
    document = read(page, annotations=[entry("rent", "820", 126, 100, width=50), *entries])
    assert blocks(document)[0] == ("paragraph", "The tenant pays 820 euros each month.")
    assert headings_of(document, "$52,000") == ("Birch", "Salary")


def test_a_field_with_no_printed_label_goes_by_its_name():
    hidden = entry("Old", "1", 50, 300).replace("/F 4", "/F 2")
    assert fields(read("", annotations=[entry("Deposit", "$900", 50, 150), hidden])) == {"Deposit": "$900"}


@pytest.mark.parametrize(
    "printed",
    [
        lines(*(f"{label}:" for label in FILLED), step=20),
        lines(*(f"{label} " + "_" * 35 for label in FILLED), step=20),
        lines(*FILLED, step=20) + "".join(rule(125, y, 300, y) for y in (152, 172, 192)),
    ],
    ids=range(3),
)
def test_a_flattened_form(printed):
    assert fields(read(printed + lines(*FILLED.values(), x=130, y=148, step=20, font="C"))) == FILLED


def test_printed_fields_in_a_stack_and_side_by_side():
    page = lines("Policy number: PX-99812", "Spouse:", "Emergency contact: Maria Lopez")
    page += rows(["Start:", "1 May", "End: 2 June"], ["Address:", "12 Mill Lane\nLeeds"], y=200)
    assert fields(read(page)) == {
        "Policy number": "PX-99812",
        "Spouse": "",
        "Emergency contact": "Maria Lopez",
        "Start": "1 May",
        "End": "2 June",
        "Address": "12 Mill Lane\nLeeds",
    }


@pytest.mark.parametrize(("colon", "font"), [(":", "F"), ("", "B")])
def test_fields_in_a_ruled_grid(colon, font):
    grid = "".join(box(x, y, x + 100, y + 16) for x in (45, 145, 245, 345) for y in (139, 155))
    labels = rows([f"Name{colon}", f"Born{colon}"], [f"Phone{colon}", f"City{colon}"], xs=(50, 250), font=font)
    document = read(grid + labels + rows(["Ines", "1990"], ["", "Leeds"], xs=(150, 350)))
    assert fields(document) == {"Name": "Ines", "Born": "1990", "Phone": "", "City": "Leeds"}


def test_each_party_keeps_its_own_signature_block():
    page = rows(
        ["LANDLORD", "TENANT"], ["Name: Ola Berg", "Name: Ines Varga"], ["Date: 1 May", "Date: 2 May"], xs=(50, 300)
    )
    document = read(page)
    values = [
        (*block.section, document.text[block.start : block.end]) for block in document.blocks if block.kind == "value"
    ]
    assert values == [("LANDLORD", "Ola Berg"), ("LANDLORD", "1 May"), ("TENANT", "Ines Varga"), ("TENANT", "2 May")]


def test_a_field_keeps_its_label_beside_other_text():
    page = rows(["Part one", "Tenant:", "Print clearly"], xs=(50, 200, 450))
    assert read(page, annotations=[entry("f", "Ines", 240, 150)]).text == "Part one\n\nTenant: Ines\n\nPrint clearly"


def test_a_comment_in_the_margin_leaves_the_sentence_whole():
    comment = annotation("/Subtype /FreeText /Contents (Too soon)", 300, 150)
    document = read(lines("The rent is due on the first day of", "each month."), annotations=[comment])
    assert blocks(document) == [("paragraph", "The rent is due on the first day of each month."), ("note", "Too soon")]


def test_typed_text_and_comments():
    marks = [
        annotation("/Subtype /FreeText /Contents (Ines Varga)", 100, 150),
        annotation("/Subtype /FreeText /Contents (Paid in full)", 400, 500),
        annotation("/Subtype /Highlight /Contents (Ask for a copy.)", 50, 150),
    ]
    assert blocks(read(text("Tenant:", 50, 150), annotations=marks)) == [
        ("label", "Tenant"),
        ("value", "Ines Varga"),
        ("note", "Ask for a copy."),
        ("note", "Paid in full"),
    ]


def test_boxes_that_are_printed_characters():
    runs = [Run(line, 50, 250, 150 + 20 * n, 10) for n, line in enumerate(["Pets? ☐ Yes ☒ No", "☒ Bed ☐ Desk"])]
    assert fields(structure_of(Content([Pages([Page(1, 800, runs)])]))) == {"Pets?": "No", "Bed": "Yes", "Desk": "No"}


def test_labels_below_a_row_of_fields_in_a_longer_form():
    page = text("Tenant:", 20, 100) + rows(["Signed by", "Date signed"], xs=(60, 250), y=200)
    entries = [entry("a", "Ines", 60, 100), entry("b", "I. Varga", 60, 187), entry("c", "1 May", 250, 187)]
    assert fields(read(page, annotations=entries)) == {
        "Tenant": "Ines",
        "Signed by": "I. Varga",
        "Date signed": "1 May",
    }


def test_boxes_with_a_small_caption_over_the_value():
    filled = {"1 Wages": "48,000.00", "2 Tax withheld": "5,100.00", "3 Tips": "", "4 Pension": "2,976.00"}
    page = ""
    for number, (label, value) in enumerate(filled.items()):
        x, y = 50 + number % 2 * 200, 150 + number // 2 * 30
        page += box(x, y, x + 200, y + 30) + text(label, x + 3, y + 9, 7) + lines(value, x=x + 120, y=y + 25, font="C")
    assert fields(read(page)) == filled


def combed(characters, y=150):
    return "".join(
        box(150 + 16 * n, y - 12, 166 + 16 * n, y + 4) + text(each, 155 + 16 * n, y)
        for n, each in enumerate(characters)
    )


def test_a_number_with_each_digit_in_a_box():
    assert fields(read(text("Account number:", 50, 150) + combed("40127733"))) == {"Account number": "40127733"}


@pytest.mark.parametrize("page", [combed("12345"), combed("4012") + combed("7733", 166)], ids=["scale", "table"])
def test_other_small_boxes_stay_apart(page):
    assert max(map(len, read(page).text.split())) == 1


def test_boxes_typed_as_brackets():
    assert fields(read(lines("Pets allowed: [ ] Yes [X] No"))) == {"Pets allowed": "No"}
