"""An answer cuts no identifier, and leaves Markdown's marks out."""

import numpy as np
import pytest

from rasor import Reader
from rasor._reading.wholes import whole_values, without_markup
from rasor._text.words import word_offsets


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def allowed(text):
    starts, ends = word_offsets(text).T
    first, last = np.triu_indices(len(starts))
    opens, closes, kept = whole_values(text, starts, ends, first, last)
    spans = {text[starts[one] : ends[other]] for one, other in zip(opens[kept], closes[kept], strict=True)}
    return spans, len(set(zip(opens[kept], closes[kept], strict=True))) == len(first)


def test_a_company_keeps_its_legal_form():
    spans, _ = allowed("Pay Weir Kilns GmbH now")
    assert {"Weir Kilns GmbH", "Weir", "GmbH"} <= spans
    assert not any(span.endswith("Kilns") for span in spans)


@pytest.mark.parametrize(
    "code", ["order_ref_7", "KT-20417", "RE/2031/03/0008", "2031/0042", "po-77-40417", "555-210-4417", "AB12-C-905"]
)
def test_an_identifier_is_quoted_whole_or_not_at_all(code):
    spans, _ = allowed(f"See {code} now")
    assert spans == {"See", code, "now", f"See {code}", f"{code} now", f"See {code} now"}


@pytest.mark.parametrize(
    "text",
    [
        "From 1990-95 and in the mid-1990s an F-16 flew at 900 km/h on a 5-year plan.",
        "The rent is $1,000-per-month, or $950/MO, and fees are 10,000-20,000 a year.",
        "It ran 03/04/2031-03/10/2031, and ended 24-10 on 2031-03-14.",
        "So 2 * 3 * 4 is not 2**10, the card is ****4417, and argv[0] is ``quoted''.",
    ],
)
def test_prose_is_not_masked(text):
    assert allowed(text)[1]


@pytest.mark.parametrize("mark", ["**", "*", "__", "_", "***", "`"])
def test_no_answer_starts_or_ends_with_a_mark(mark):
    text = f"by {mark}Birch{mark} Ltd"
    spans, _ = allowed(text)
    assert spans == {"by", "Birch", "Ltd", f"by {mark}Birch", f"Birch{mark} Ltd", text}
    assert without_markup(text, text.index("Birch"), len(text)) == "Birch Ltd"


def test_a_links_text_and_target_are_apart():
    assert allowed("ask [Noor Aziz](noor) today")[0] == {
        *("ask", "Noor", "Aziz", "Noor Aziz", "noor", "today", "ask [Noor", "ask [Noor Aziz")
    }


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("What is the order number?", "Birch Supplies\n\nOrder # order_number_7\nTotal: $88.00", "order_number_7"),
        ("Who is the buyer?", "# Sale\n\n- Buyer: [Noor Aziz](https://example.org/noor)\n- Price: $5", "Noor Aziz"),
        ("Who is the carrier?", "# Sale\n\n- Carrier: **Birch Haulage**\n- Price: $5", "Birch Haulage"),
    ],
)
def test_the_model_gives_the_whole_value_and_no_more(reader, question, text, expected):
    [answer] = reader.answer(question, text)
    assert (answer.text, answer.value) == (expected, None)


def test_an_answer_that_runs_across_marks_has_a_value_without_them(reader):
    [answer] = reader.answer("Who is the carrier?", "# Sale\n\n- Carrier: **Birch** Haulage Ltd\n- Price: $5")
    assert answer.value == "Birch Haulage Ltd"


@pytest.mark.parametrize(
    ("text", "first", "stands_alone"),
    [
        ("the laws of England and Wales.", "England", False),
        ("the courts of the Republic of Trinidad and Tobago shall have", "Trinidad", False),
        ("the laws of Ohio and Buyer agrees", "Ohio", True),
        ("made in England and Wales.", "England", True),
    ],
)
def test_a_jurisdiction_of_two_names_is_not_cut(text, first, stands_alone):
    assert (first in allowed(text)[0]) == stands_alone
