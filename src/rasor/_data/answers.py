"""The many ways in which a file writes down a question's answers."""

import ast
import json
import math
import re
from collections.abc import Mapping
from datetime import date, time, timedelta
from itertools import zip_longest
from typing import Any

from rasor._data.examples import Reference, TypedValue

_SURROGATES = re.compile("[\ud800-\udfff]")
_LONGEST_PRINTED_CELL = 100_000
_DEEPEST = 4


class ShapeError(Exception):
    """A value of a kind that cannot stand in its field."""


def as_text(value: Any, field: str) -> str:
    """A cell's text. Spreadsheets and pandas turn "1994" into a number, and nothing into NaN."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATES.sub("\ufffd", value)
    if isinstance(value, Mapping | list | tuple | bytes):
        raise ShapeError(f'its "{field}" is a {type(value).__name__}, not a text')
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _as_offset(value: Any) -> int | None:
    """What is no offset counts as none given: the answer is then found by its text."""
    try:
        offset = int(float(value))
    except (TypeError, ValueError, OverflowError):
        return None
    return offset if offset >= 0 else None


def references(answer: Any, start: Any, context: str, depth: int = 0) -> list[Reference]:
    """From a text, a `{"text", "answer_start"}`, a list of either, or any of those printed into a cell."""
    if depth > _DEEPEST:
        raise ShapeError("its answers are nested too deeply")
    answer, start = _unpacked(answer, context), _unpacked(start, "")
    if isinstance(answer, Mapping):
        start = answer.get("answer_start", answer.get("start", start))
        text = answer.get("text", answer.get("answer"))
        if text is None and (end := _as_offset(answer.get("answer_end", answer.get("end")))):
            text = context[_as_offset(start) or 0 : end]  # Label Studio may keep the offsets alone
        if text is None and answer and "text" not in answer:
            raise ShapeError('an answer has no "text"')
        return references(text, start, context, depth + 1)
    starts = start if isinstance(start, list | tuple) else [start]
    if isinstance(answer, list | tuple):
        pairs = zip_longest(answer, starts[: len(answer)])
        return [found for one, offset in pairs for found in references(one, offset, context, depth + 1)]
    text = as_text(answer, "answer")
    return [Reference(text, _as_offset(starts[0]) if starts else None, typed_value(answer))] if text.strip() else []


def typed_value(value: Any, number_format: str = "General") -> TypedValue | None:
    if isinstance(value, bool) or (isinstance(value, int | float) and not abs(value) < 1e300):
        return None
    if isinstance(value, int | float | date | time | timedelta) and value == value:  # pandas' NaT is a datetime
        return TypedValue(value, number_format)
    return value if isinstance(value, TypedValue) else None


def mrqa_references(question: Mapping[str, Any], context: str) -> tuple[list[Reference], list[Reference]]:
    """The `answers`, which MRQA scores against, and the text that `detected_answers` mark, with inclusive ends."""
    try:
        spans = {found["text"]: found["char_spans"][0] for found in question["detected_answers"] if found["char_spans"]}
        texts = question.get("answers") or list(spans)
        answers = references(texts, [spans[text][0] if text in spans else None for text in texts], context)
        marked = [Reference(context[start : end + 1], start) for start, end in spans.values() if start >= 0]
    except (KeyError, TypeError, IndexError, ValueError) as error:
        raise ShapeError('its "detected_answers" are not as MRQA writes them') from error
    return answers, [answer for answer in marked if answer.text.strip()]


class _WithoutArrays(ast.NodeTransformer):
    """`array(['a'], dtype=object)`, which pandas prints, becomes `['a']`."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return self.visit(node.args[0]) if node.args else node


def _unpacked(value: Any, context: str) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    is_printed = isinstance(value, str) and value.startswith(("[", "{")) and len(value) < _LONGEST_PRINTED_CELL
    if not is_printed or value in context:
        return value
    for parse in (json.loads, lambda text: ast.literal_eval(_WithoutArrays().visit(ast.parse(text, mode="eval")))):
        try:
            return parse(value)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return value
