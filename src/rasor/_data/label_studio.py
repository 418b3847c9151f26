"""Label Studio's exports. JSON has a record for each task; JSON-MIN and CSV have one for each annotation."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from rasor._data.answers import ShapeError, as_text, references
from rasor._data.columns import plain_name
from rasor._data.examples import Reference

# What the flat exports add to a task's own data. They always have the first three.
_ADDED = ("annotationid", "annotator", "leadtime", "createdat", "updatedat", "agreement", "history")
_PRINTED_SPANS = re.compile(r"""\[\s*\{\s*["'](?:start|end|text|labels)["']""")


def task_references(annotations: Any, context: str) -> list[Reference] | None:
    """None for a task that nobody finished. A finished one with no span and no typed text has no answer."""
    try:
        finished = [each for each in annotations or () if not each.get("was_cancelled") and not each.get("skipped")]
        values = [result.get("value", {}) for each in finished for result in each.get("result") or ()]
        marked = [value for value in values if "text" in value or "end" in value]
    except (AttributeError, TypeError) as error:
        raise ShapeError('its "annotations" are not as Label Studio writes them') from error
    return references(marked, None, context) if finished else None


def is_flat_export(record: Mapping[str, Any]) -> bool:
    return _added(tuple(record)).keys() >= set(_ADDED[:3])


def flat_references(record: Mapping[str, Any], fields: Mapping[str, Any], context: str) -> list[Reference] | None:
    """A task that nobody annotated has no `annotation_id`. The spans stand under the name of the project's tag."""
    answers = fields["answer"] if "answer" in fields else [value for value in record.values() if _holds_spans(value)]
    found = references(answers, fields.get("answer_start"), context)
    annotation = record[_added(tuple(record))["annotationid"]]
    return found if found or as_text(annotation, "annotation_id").strip() else None


def may_hide_answer(record: Mapping[str, Any], fields: Mapping[str, Any]) -> bool:
    """Whether a typed answer could be in a column that is not known as the answer's."""
    return "answer" not in fields and len(record) > len(fields) + len(_added(tuple(record)))


@lru_cache(maxsize=64)
def _added(names: tuple[str, ...]) -> dict[str, str]:
    """How this file spells each added name that it has."""
    return {plain_name(name): name for name in names if plain_name(name) in _ADDED}


def _holds_spans(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_PRINTED_SPANS.match(value))
    return isinstance(value, list) and all(isinstance(each, Mapping) and "end" in each for each in value)
