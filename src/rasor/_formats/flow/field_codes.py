"""Word's field codes, which DOCX and RTF files share."""

import re

from rasor._formats.flow.lines import Line
from rasor._formats.flow.symbols import sign

_SYMBOL = re.compile(r'SYMBOL\s+(0x[0-9a-f]{1,4}|[0-9]{1,5})(?:.{0,99}?\\f\s*"([^"]*)")?', re.IGNORECASE)
_FRACTION = re.compile(r"\\f\s*\(([^(),;]*)[,;]([^(),;]*)\)", re.IGNORECASE)
_SCRIPT = re.compile(r"\\s\s*\\(up|do)\s*\d*\s*\(([^()]*)\)", re.IGNORECASE)


def finish_field(line: Line, start: int, code: str) -> None:
    """The field's stored result is what the line gained from `start` on. Most are read as they stand."""
    name, rest = [*code.split(None, 1), "", ""][:2]
    match name.upper():
        case "FORMTEXT":
            line.control(line.take(start))
        case "PAGE" | "NUMPAGES" | "SECTIONPAGES":
            line.take(start)
            line.has_page_number = True
        case "PAGEREF":  # after a tab, it is the page in a table of contents
            page = line.take(start)
            line.add("" if line.ends_with("\t") else page)
        case "SYMBOL" if match := _SYMBOL.match(code.strip()):
            line.take(start)
            line.add(sign(int(match[1], 16 if "x" in match[1].lower() else 10), match[2]))
        case "EQ" if len(line) == start:
            written = _FRACTION.sub(r" \1/\2 ", rest)
            written = _SCRIPT.sub(lambda script: f"{'^' if script[1].lower() == 'up' else '_'}({script[2]})", written)
            line.add(" ".join(written.split()), "apart")
