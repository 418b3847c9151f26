"""Which values a text states. Dates and amounts are also written by the standard library and found again."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

from rasor import RasorError
from rasor._document.passages import Passage
from rasor._document.views import view_of
from rasor._values.document import DocumentValues
from rasor._values.strings import choice_finder, pattern_finder
from rasor._values.types import FINDERS, ValueType


def stated(kind, text, convention=None):
    passage = Passage(text)
    [mentions] = DocumentValues([passage], [view_of(passage)]).mentions(ValueType(kind, FINDERS[kind], convention))
    return [(text[each.start : each.end], each.value if each.flag is None else None) for each in mentions]


@pytest.mark.parametrize(
    ("form", "order"),
    [
        *[(form, None) for form in ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%B %d, %Y", "%d-%b-%Y", "%d%b%Y", "%d %b %y")],
        *[(form, None) for form in ("%b. %d, %Y", "%Y %B %d")],
        *[(form, "dmy") for form in ("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%y", "%d / %m / %Y")],
        *[(form, "mdy") for form in ("%m/%d/%Y", "%m/%d/%y")],
        *[(form, "ymd") for form in ("%y/%m/%d", "%Y%m%d")],
    ],
)
def test_a_date_is_found_as_strftime_wrote_it(form, order):
    rng = random.Random(0)
    for _ in range(60):
        day = date(1970, 1, 1) + timedelta(rng.randrange(27_000))
        written = rng.choice([str, str.upper])(day.strftime(form))
        assert stated("date", f"Order 17 came on {written} 10:45, late.", order) == [(written, day)]


@pytest.mark.parametrize("marks", [",.", ".,", "'.", "\u00a0,", " ,"])
@pytest.mark.parametrize("form", ["{}", "${}", "{} €", "CHF {}", "RM{}", "-{}"])
def test_an_amount_is_found_as_format_wrote_it(marks, form):
    rng = random.Random(0)
    for _ in range(40):
        amount = Decimal(rng.randrange(10 ** rng.randrange(1, 12))) / 100
        written = form.format(f"{amount:,.2f}".translate(str.maketrans(",.", marks)))
        assert stated("money", f"Due: {written} by cheque.") == [(written, -amount if form[0] == "-" else amount)]


@pytest.mark.parametrize(
    ("kind", "quote", "value"),
    [
        ("date", "4th day of March, 2030", date(2030, 3, 4)),
        ("date", "twenty-first day of Sept. 2030", date(2030, 9, 21)),
        ("date", "March the 3rd, 2030", date(2030, 3, 3)),
        ("date", "25/12/18", date(2018, 12, 25)),
        ("date", "04/04/2030", date(2030, 4, 4)),
        ("date", "03/04/2030", None),
        ("date", "March 2030", None),
        ("date", "4 March", None),
        ("date", "31 February 2030", None),
        ("money", "$1,850", 1850),
        ("money", "US$2.5 million", 2_500_000),
        ("money", "£40k", 40_000),
        ("money", "Rs. 1,20,000", 120_000),
        ("money", "$(1,200)", -1200),
        ("money", "$.50", Decimal("0.5")),
        ("money", "50 cents", Decimal("0.5")),
        ("money", "Two Thousand Five Hundred Dollars and ten cents", Decimal("2500.1")),
        ("money", "1 200 €", 1200),
        ("money", "€1.200", 1200),
        ("number", "1.200", None),
        ("number", "0.125", Decimal("0.125")),
        ("number", "one hundred and twenty-one", 121),
        ("number", "a million", 10**6),
        ("percent", "12.5%", Decimal("12.5")),
        ("percent", "7,5 %", Decimal("7.5")),
        ("percent", "five per cent", 5),
        ("duration", "two (2) years", "2 years"),
        ("duration", "thirty-six months", "36 months"),
        ("duration", "30 business days", "30 business days"),
        ("duration", "1 year and 6 months", "1 year 6 months"),
        ("duration", "12-month", "12 months"),
        ("duration", "two and a half hours", "2.5 hours"),
        ("duration", "third anniversary", "3 years"),
        ("duration", "a week", "1 week"),
        ("email", "mara.o'neil+x@mail.example.org", "mara.o'neil+x@mail.example.org"),
        ("phone", "+44 (0)20 7946 0958", "+442079460958"),
        ("phone", "(555) 010-4477 ext. 12", "5550104477x12"),
        ("url", "https://example.org/a_(b)?c=1", "https://example.org/a_(b)?c=1"),
        ("url", "example.org/help", "example.org/help"),
    ],
)
def test_a_value_in_a_sentence(kind, quote, value):
    assert stated(kind, f"It is {quote}, they say (or {quote}).") == [(quote, value)] * 2


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("date", "You may 2030 it; see 10.2.3.4, 99/99/2030 and 12:30:45."),
        ("money", "On 4 March 2030 at 10:45, after 30 days, two rooms on the 3rd floor rose 5%."),
        ("percent", "It has 12 rooms."),
        ("duration", "A second copy of 12 yearbooks."),
        ("phone", "On 2030-03-04, in 2019-2021, 192.168.10.200 paid 1234567.50 for 12345."),
        ("url", "Write to mara@example.org about notes.txt."),
        ("email", "Follow @mara, or a@b."),
    ],
)
def test_what_is_not_of_the_type(kind, text):
    assert stated(kind, text) == []


@pytest.mark.parametrize(
    ("kind", "text", "convention", "value"),
    [
        ("date", "Due 03/04/2030.", "mdy", date(2030, 3, 4)),
        ("date", "Due 03/04/2030, sent 25/03/2030.", None, date(2030, 4, 3)),
        ("date", "Due 03/04/2030, sent 02/25/2030.", None, date(2030, 3, 4)),
        ("date", "Due 03/04/2030, sent 02/25/2030.", "dmy", date(2030, 4, 3)),
        ("date", "Due 03/04/2030, which is 3 April 2030.", None, date(2030, 4, 3)),
        ("date", "Due 03/04/2030, sent 25/03/2030 and 02/25/2030.", None, None),
        ("date", "Due 03/04/2030, in version 1.13.20.", None, None),
        ("date", "Due 12/25/2030.", "dmy", date(2030, 12, 25)),
        ("money", "Pay 1.200 now.", ",", 1200),
        ("money", "Pay 1.200 now, and 19,99 € later.", None, 1200),
        ("money", "Pay 1.200 now, and $19.99 later.", None, Decimal("1.2")),
        ("money", "Pay 1.200 now, under clause 3.10 of it.", None, None),
        ("money", "Pay 1,200 now, and 19,99 € later.", None, Decimal("1.2")),
        ("money", "Pay 1,200 now, 19,99 € and $19.99 later.", None, None),
        ("money", "Loss:  (1,200)\n", None, -1200),
        ("money", "The fee ($1,200) is due.", None, 1200),
    ],
)
def test_an_option_or_the_document_settles_two_readings(kind, text, convention, value):
    assert stated(kind, text, convention)[0][1] == value


def test_neighbours_stay_apart():
    assert stated("money", "2 150.00 $5 $6") == [("2", 2), ("150.00", 150), ("$5", 5), ("$6", 6)]
    assert stated("duration", "2 years and 3 years") == [("2 years", "2 years"), ("3 years", "3 years")]
    assert [value for _, value in stated("date", "1 May 2030 - 3 June 2031")] == [date(2030, 5, 1), date(2031, 6, 3)]


def test_choices_match_whole_words_and_the_longest_wins():
    found = choice_finder(["York", "New York", "US", "C++", "full-time"])(
        "NEW\nYORK, Yorkshire, us, US, c++, full time"
    )
    assert [each.value for each in found] == ["New York", "US", "C++", "full-time"]


@pytest.mark.parametrize(("pattern", "cause"), [("(", "not a regular"), ("(a{9999}){9999}", "repeats")])
def test_a_bad_pattern_is_refused(pattern, cause):
    with pytest.raises(RasorError, match=cause):
        pattern_finder(pattern)


def test_a_pattern_that_never_ends_is_stopped():
    with pytest.raises(RasorError, match="takes too long"):
        pattern_finder(r"(a|aa)+$")("a" * 80 + "b")
