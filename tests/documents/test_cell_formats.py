from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor._formats.cell_formats import shown

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
EVENING = datetime(2030, 3, 4, 17, 5, 9)


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (0.05, "0%", "5%"),
        (0.12345, "0.00%", "12.35%"),
        (1200, '"$"#,##0', "$1,200"),
        (-1200, "#,##0;[Red]#,##0", "-1,200"),
        (-1200, "#,##0;[Red]-#,##0", "-1,200"),
        (-1200, "$#,##0", "-$1,200"),
        (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (1234.5, ACCOUNTING, "$1,234.50"),
        (-1234.5, ACCOUNTING, "$(1,234.50)"),
        (0, ACCOUNTING, "$-"),
        ("n/a", ACCOUNTING, "n/a"),
        (123, "00000", "00123"),
        (2.675, "0.00", "2.68"),
        (2.5, "0", "3"),
        (-0.001, "0.0", "0.0"),
        (0.5, "#.##", ".5"),
        (1_250_000, '0.0,,"M"', "1.3M"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
        (12345.678, "0.00E+00", "1.23E+04"),
        (0.00099999, "0.0E+00", "1.0E-03"),
        (12345, "##0.0E+0", "12.3E+3"),
        (5.25, "# ?/?", "5 1/4"),
        (0.3, "# ??/16", "5/16"),
        (7, ";;;", ""),
        (7, "@", "7"),
        (7, 'General" kg"', "7 kg"),
        (0.1 + 0.2, "General", "0.3"),
        (1200.0, None, "1200"),
        (123456789012.0, "General", "123456789012"),
        (0.00001, "General", "0.00001"),
        (True, "0", "TRUE"),
        (None, "0", ""),
        ("007", "0.00", "007"),
        ("Oslo", '"to "@', "to Oslo"),
        (EVENING, "d mmmm yyyy", "4 March 2030"),
        (47546, "[$-409]ddd, mmm\\ d, yy;@", "Mon, Mar 4, 30"),
        (EVENING, "dd/mm/yyyy hh:mm", "04/03/2030 17:05"),
        (EVENING, "mm-dd-yy", "2030-03-04"),
        (EVENING, "General", "2030-03-04 17:05:09"),
        (date(1850, 3, 4), "General", "1850-03-04"),
        (date(1900, 1, 1), "d mmm yyyy", "1 Jan 1900"),
        (time(17, 5), "h:mm AM/PM", "5:05 PM"),
        (time(0, 1, 2, 340000), "mm:ss.00", "01:02.34"),
        (timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
        (1e9, "d mmm yyyy", "1000000000"),
    ],
)
def test_a_value_is_shown_as_in_a_spreadsheet(value, code, expected):
    assert shown(value, code) == expected


def test_a_workbook_may_count_its_days_from_1904():
    assert shown(47546 - 1462, "yyyy-mm-dd", from_1904=True) == "2030-03-04"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.floats() | st.integers(), st.text('0#?.,%/@;"\\[]<>=$-+Ee ymdhs1*_', max_size=12))
def test_no_code_is_too_odd_to_give_a_text(number, code):
    assert isinstance(shown(number, code), str)
