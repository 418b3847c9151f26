"""Why a text is not JSON, in the words of someone who has to mend it."""

import json
import re

_TRUNCATED = "it looks truncated, so get it again"
_CUT_SHORT = re.compile(r"(?:t|tr|tru|f|fa|fal|fals|n|nu|nul|-|\.|[eE][+-]?|u[0-9a-fA-F]{0,4})?\s*\Z")
_STRING_OR_NOT_A_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"|(NaN|-?Infinity)')
# What stands where the parser stopped, the cause, and the cure.
_HABITS = [
    (re.compile(r"//|/\*|#"), "a comment", "remove it"),
    (re.compile("'"), "single quotes", 'use " instead'),
    (re.compile("[“”„‘’]"), "curly quotes", 'use " instead'),
    (re.compile(r"(?:True|False|None)\b"), "Python's True, False or None", "write true, false or null"),
    (re.compile(r"(?:nan|inf|undefined)\b", re.IGNORECASE), "a value that JSON lacks", "write null or a number"),
    (re.compile(r"[^\W\d]\w*\s*:"), "a name without quotes", 'put " around it'),
    (re.compile("\ufeff"), "a byte-order mark inside the text", "remove it"),
]
# How the parser's message begins, the cause, and the cure.
_MESSAGES = [
    ("Invalid control", "a line break or tab inside quotes", r"close the quotes, or write it as \n or \t"),
    ("Invalid \\", "a backslash that starts no escape", "double it"),
    ("Expecting ','", "a comma or closing bracket is missing", r"add it, or write a quote inside a text as \""),
    ("Expecting ':'", "a colon is missing", "add it after the name"),
    ("Extra data", "more follows the end of the value", "remove it, or put [ ] around the values"),
]


def json_fault(text: str, name: object, first_line: int = 1) -> str | None:
    """A whole message, with the line and the cure; None if the text is JSON. It starts at `first_line` of its file."""
    if not text.strip():
        return f"{name} is empty; give a file that holds JSON"
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return describe_json_error(error, name, first_line)
    except (ValueError, RecursionError):  # JSON, but past a limit of Python's
        return None
    odd = next((match for match in _STRING_OR_NOT_A_NUMBER.finditer(text) if match[1]), None)
    return odd and _message(name, text, odd.start(), first_line, f"{odd[1]}, which JSON lacks", "write null instead")


def describe_json_error(error: json.JSONDecodeError, name: object, first_line: int = 1) -> str:
    position, cause, cure = _diagnosis(error.doc, error.pos, error.msg)
    return _message(name, error.doc, position, first_line, cause, cure)


def _message(name: object, text: str, position: int, first_line: int, cause: str, cure: str) -> str:
    line = first_line + text.count("\n", 0, min(position, len(text) - 1))
    return f"{name} is not valid JSON (line {line}: {cause}); {cure}"


def _diagnosis(text: str, position: int, message: str) -> tuple[int, str, str]:
    before, here = text[:position].rstrip(), text[position : position + 1]
    is_cut = before and _CUT_SHORT.match(text, position) and not message.startswith(("Extra", "Invalid control"))
    if is_cut or message.startswith("Unterminated"):
        return position, "it ends in the middle of a value", _TRUNCATED
    if not message.startswith("Invalid"):  # those are inside quotes
        if here in ("]", "}") and before.endswith(","):
            return len(before), f"a trailing comma before {here}", "remove the comma"
        if message.startswith("Illegal trailing"):  # since Python 3.13
            return position, f"a trailing comma before {'}' if 'object' in message else ']'}", "remove the comma"
        if here == ",":
            return position, "an extra comma", "remove it"
        for pattern, cause, cure in _HABITS:
            if pattern.match(text, position):
                return position, cause, cure
    unexpected = (f"{text[position : position + 20].splitlines()[0]!r} cannot stand there", "mend it")
    return position, *next(((cause, cure) for start, cause, cure in _MESSAGES if message.startswith(start)), unexpected)
