"""A number of days in one section of a spreadsheet's format code, such as `d mmmm yyyy`."""

from datetime import date, datetime, time, timedelta
from functools import lru_cache

from rasor._formats.cell_numbers import Token

# Not from `calendar`, whose names follow the locale.
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_EPOCH = datetime(1899, 12, 30)
_MARCH_1900 = 61  # Excel counts a 29 February 1900, so the days before this one are off by one
_DAYS_TO_1904 = 1462
_LAST_DAY = 2_958_465  # 31 December 9999
_SECONDS = {"h": 3600, "m": 60, "s": 1}


def days_since_epoch(value: date | time | timedelta) -> float:
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    if isinstance(value, time):
        return (datetime.combine(_EPOCH, value, None) - _EPOCH) / timedelta(days=1)
    moment = value.replace(tzinfo=None) if isinstance(value, datetime) else datetime.combine(value, time())
    days = (moment - _EPOCH) / timedelta(days=1)
    return days - (2 <= days < _MARCH_1900)


def moment_of(days: float, tokens: tuple[Token, ...], from_1904: bool) -> datetime | timedelta | None:
    """To the second. A format that shows no day, month or year gives a length of time."""
    if not -693_000 < days < _LAST_DAY + 1 - _DAYS_TO_1904 * from_1904 - 1e-5:
        return None
    length = timedelta(seconds=round(days * 86400))
    is_duration = not any(kind in ("y", "month", "d") for kind, _ in _parts(tokens)[0])
    return length if is_duration else _EPOCH + timedelta(days=_shift(days, from_1904)) + length


def _shift(days: float, from_1904: bool) -> int:
    return _DAYS_TO_1904 if from_1904 else int(1 <= days < _MARCH_1900 - 1)


def shown_date(days: float, tokens: tuple[Token, ...], from_1904: bool) -> str | None:
    """None for a number that no date has."""
    parts, places = _parts(tokens)
    kinds = {kind for kind, _ in parts}
    if (whole := moment_of(days, tokens, from_1904)) is None:
        return None
    is_duration = isinstance(whole, timedelta)
    seconds, fraction = divmod(int((abs(days) if is_duration else days) * 86400 * 10**places + 0.5), 10**places)
    moment = _EPOCH + timedelta(days=0 if is_duration else _shift(days, from_1904), seconds=seconds)
    figures = {"month": moment.month, "d": moment.day, "minute": moment.minute, "s": moment.second}
    figures["h"] = (moment.hour % 12 or 12) if "a" in kinds else moment.hour
    pieces = ["-" * (is_duration and days < 0)]
    for kind, code in parts:
        if kind == "y":
            code = f"{moment.year % 100:02}" if code.lower() in ("y", "yy") else str(moment.year)
        elif kind in ("month", "d") and len(code) > 2:
            name = _MONTHS[moment.month - 1] if kind == "month" else _WEEKDAYS[moment.weekday()]
            code = name[: {3: 3, 5: 1 if kind == "month" else None}.get(len(code))]
        elif kind in figures:
            code = str(figures[kind]).zfill(min(len(code), 2))
        elif kind == "[":
            code = str(seconds // _SECONDS[code[1].lower()]).zfill(len(code) - 2)
        elif kind == "a":
            code = (code.upper() if len(code) > 3 else code).split("/")[moment.hour >= 12]
        elif kind == "fraction":
            code = str(fraction).zfill(places)
        pieces.append(code)
    return "".join(pieces)


@lru_cache(maxsize=1024)
def _parts(tokens: tuple[Token, ...]) -> tuple[list[Token], int]:
    """The tokens by what they stand for, and the decimal places of the seconds."""
    letters = "".join(text.lstrip("[")[0].lower() for kind, text in tokens if kind == "date")
    parts: list[Token] = []
    seen = places = 0
    for kind, text in tokens:
        if kind == "date":
            kind = text[0].lower().replace("e", "y")
            if kind == "m":
                is_minute = len(text) < 3 and (letters[:seen].endswith("h") or letters[seen + 1 :].startswith("s"))
                kind = "minute" if is_minute else "month"
            seen += 1
        elif text == "0" and parts and parts[-1].kind in (".", "fraction") and letters[:seen].endswith("s"):
            kind, places = "fraction", min(places + 1, 6)
            if parts[-1].kind == kind:
                continue
        parts.append(Token(kind, text))
    return parts, places
