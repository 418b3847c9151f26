"""Questions that want a yes or a no. The answer's value is the verdict, and its text is the evidence."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from rasor._judging.boxes import in_words
from rasor._judging.judge import Judge
from rasor._judging.judgements import Judgement
from rasor._reading.answers import Found, answers_in
from rasor._reading.candidates import Evidence, Search
from rasor._reading.decision import foreign_warning
from rasor._reading.names import weighed_by_mention
from rasor._reading.softmax import Span
from rasor._text.language import language_of
from rasor._values.mentions import plain

NOT_STATED = "not stated"

_LONGEST_QUESTION = 1000  # characters that are looked at
_ASKS_WHETHER = re.compile(
    r"(?:please,? )?(?:(?:can|could|would|will|do) you (?:please )?)?"
    r"(?:tell me|say|check|confirm|know) (?:whether|if) ",
    re.IGNORECASE,
)
_VERB_FIRST = re.compile(
    r"""(?:(?:if|when|after|before|under|in|for|on|according\ to)\ [^,?]{1,150},\ )?
    (?:is|are|was|were|am|do|does|did|has|have|had|can|could|may|might|must|shall|should|will|would|cannot
      |need(?=\ (?:I|we|the))|(?:is|are|was|were|do|does|did|has|have|had|ca|could|must|should|wo|would)n['’]t)
    \ (?!\d{4}\b)\S+\ \S""",
    re.IGNORECASE | re.VERBOSE,
)
_WANTS_WORDS = re.compile(
    r"""^\w+\ (?:you|someone|anyone|anybody)\ (?:please\ |kindly\ |happen\ to\ |be\ able\ to\ )?
        (?:know|remember|recall|tell|give|show|find|list|name|quote|say|state|get\ me|look|let\ me|provide|identify
          |extract|explain|describe|point|remind|summari[sz]e|specify|check|confirm|help|read|pull|mind)\b
    | ^(?:can|could|may)\ (?:I|we)\ (?:please\ )?(?:ask|know|(?:have|get|see)\ (?:the|its|their|his|her)\ .*
        \b(?:name|number|date|total|amount|address|price|sum)\b)
    | \b(?:what|how\ (?:much|many|long|often|old|far|soon))\b
    | \b(?:say|says|state|states|mention|specify|know|show|clear|tell\ \w+|and|but)
        \ (?:who|whom|whose|when|where|which|why|how)\b
    | \b(?:who|whom|when|where|why|how|(?:in|on|at|by|for|to|from)\ which\ \w+)\W*$
    | ^was\ (?:.*\ )?(?:der|die|das|den|dem|ein|eine|ist|sind|ich|wird|kostet|für)\b  # German's "what"
    | ^(?:may|will)\ (?!(?-i:I|the|an?|any|it|we|they|he|she|you|there|this|my|our|either)\b)[^?]*$  # a month or a name
    """,
    re.IGNORECASE | re.VERBOSE,
)
# "Is it red or blue?" offers two answers. "Are cats or dogs allowed?" and "Can I sublet or assign it?" do not.
_OFFERS_ANSWERS = re.compile(
    r"""(?!(?:can|may|could|\w+\ there)\b|.*\b(?:any|either|ever)\b)
    .*\ or\ (?!not\b|no\b|more\b|less\b|other|
        .+\ (?:allowed|permitted|required|needed|included|covered|prohibited|forbidden
              |excluded|accepted|provided)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_OF_A_LABEL = re.compile(r"(?:is|are|was|were) (?:it|they|s?he|th(?:e|is) \w+|there(?: an?| any)?) (.+?)\??", re.I)


def yes_or_no(question: str) -> str | None:
    """What is to be judged, or None if the question wants words for an answer."""
    question = " ".join(question[:_LONGEST_QUESTION].split())
    if whether := _ASKS_WHETHER.match(question):
        question = question[whether.end() :].rstrip("?.") + "."
    elif not _VERB_FIRST.match(question) or _WANTS_WORDS.search(question):
        return None
    return None if _OFFERS_ANSWERS.match(question) else question


@cache
def open_judge(threads: int | None) -> Judge:
    return Judge.open(threads=threads)


def language_unread_by_judge(text: str) -> str | None:
    language = language_of(text)
    return None if language == "en" else language


def as_ticked(judgement: Judgement, question: str, quote: Callable[[int, int], str]) -> Judgement:
    """A box whose label is just what is asked decides. Half the doubt stays, since it may be about something else."""
    asked, boxes = _OF_A_LABEL.fullmatch(question.strip()), {}
    for each in judgement.evidence if asked else ():
        label, _, said = in_words(" ".join(quote(each.start, each.end).split())).casefold().rpartition(": ")
        if asked and label == asked[1].casefold() and said in ("yes", "no"):
            boxes[said] = each
    if len(boxes) != 1:
        return judgement
    [(said, box)], doubt = boxes.items(), max(judgement.not_stated / 2, 0.02)
    return Judgement((box._replace(yes=(1 - doubt) * (said == "yes"), no=(1 - doubt) * (said == "no")),), doubt)


def verdict_spans(judgement: Judgement) -> list[Span]:
    """For yes and for no, the best evidence with the verdict's whole probability. The likelier comes first."""
    if not judgement.evidence:
        return []
    yes, no = max(judgement.evidence, key=lambda each: each.yes), max(judgement.evidence, key=lambda each: each.no)
    spans = [
        Span(0, best.start, best.end, 0.0, probability, plain(best.start, best.end, value))
        for best, probability, value in ((yes, judgement.yes, True), (no, judgement.no, False))
    ]
    return sorted(spans, key=lambda span: -span.probability)


def _holder(evidence: Sequence[Evidence], start: int) -> Evidence:
    return next(each for each in evidence if each.passage.start <= start < each.passage.end)


def _quote(evidence: Sequence[Evidence], start: int, end: int) -> str:
    return _holder(evidence, start).quote(start, end)


def judged(
    judge: Judge,
    question: str,
    evidence: Sequence[Evidence],
    search: Search,
    allow_no_answer: bool,
    warn: Callable[[str], None],
) -> list[Found]:
    """An answer from each document that says. If one is needed and none does, the nearest sentence, with no value."""
    documents: dict[object, list[Evidence]] = {}
    for given, named in zip(evidence, weighed_by_mention(question, list(evidence)), strict=True):
        if named.log_prior > given.log_prior - 1 or not allow_no_answer:
            documents.setdefault(given.document, []).append(named)
    stated: list[tuple[float, Evidence, Span]] = []
    unstated = stated.copy()
    for own in documents.values():
        own = [each for each in own if not each.is_aside] or own
        [judgement] = judge.judge([yes_or_no(question) or question], [each.passage for each in own])
        judgement = as_ticked(judgement, question, partial(_quote, own))
        for span in verdict_spans(judgement)[:1]:
            holder = _holder(own, span.start)
            is_stated = span.probability > judgement.not_stated or search.min_score is not None
            rank = span.probability * math.exp(holder.log_prior)
            if span.probability >= (search.min_score or 0):
                (stated if is_stated else unstated).append((rank, holder, span))
        if language := language_unread_by_judge(own[0].passage.text):
            warn(foreign_warning(language))
    best = sorted(stated or ([] if allow_no_answer else unstated), key=lambda each: -each[0])[: search.top_k]
    changes: dict[str, Any] = {} if stated else {"value": None, "flag": NOT_STATED}
    found = (each for _, holder, span in best for each in answers_in([holder], [span], warn))
    return [Found(replace(own, sentence=own.text, **changes), passage, own.start) for own, passage, _ in found]
