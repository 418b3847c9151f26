"""The same questions and texts as other people would write them. No change depends on whether there is an answer."""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise
from random import Random

from rasor._data.examples import Example, Reference
from rasor._text.words import sentence_starts

_WORD = re.compile(r"\w+")
_LEFT_OUT_OF_QUERIES = {"a", "an", "the", "is", "are", "was", "were", "do", "does", "did", "of", "what", "which"}
_LOWER_CASE, _KEYWORDS, _MISSPELT = 0.2, 0.12, 0.03
_EXCERPT, _STRAY_NAME, _WRAPPED, _ONE_CASE = 0.5, 0.06, 0.15, 0.03
_TOPIC = 0.25
_TOPIC_WORDINGS = ("{question} in {topic}", "{question} of {topic}", "{question} {topic}", "{topic} {question}")
_STEM, _BETWEEN_ITEMS = 5, 30  # characters


def restyled_question(example: Example, chance: Random) -> Example:
    """Some become lower case with no question mark, and some of those keywords, or misspelt."""
    draw = chance.random()
    if draw >= _LOWER_CASE + _KEYWORDS + _MISSPELT:
        return example
    words = example.question.lower().strip(" ?.").split()
    if draw < _KEYWORDS:
        words = [word for word in words if word not in _LEFT_OUT_OF_QUERIES] or words
    elif draw < _KEYWORDS + _MISSPELT and (long := [at for at, word in enumerate(words) if word[5:].isalpha()]):
        word = words[at := chance.choice(long)]
        place = chance.randrange(1, len(word) - 2)
        words[at] = word[:place] + word[place + 1] + word[place] + word[place + 2 :]
    return replace(example, question=" ".join(words) or example.question)


def with_its_topic(example: Example, chance: Random) -> Example:
    """Some name their article, as a query does, though the passage may take it for granted."""
    topic = re.sub(r"\(.*\)|%\w\w", "", example.title.replace("_", " ")).strip()
    if chance.random() >= _TOPIC or not topic or _stems(topic) & _stems(example.question):
        return example
    question = chance.choice(_TOPIC_WORDINGS).format(question=example.question.strip(" ?"), topic=topic)
    return replace(example, question=question + "?")


def as_one_list(example: Example) -> Example:
    """Answers that stand next to each other become one, so that the model learns where a list begins and ends."""
    places = sorted((each.start or 0, (each.start or 0) + len(each.text)) for each in example.spans)
    if len(places) < 2 or not all(0 < later[0] - earlier[1] < _BETWEEN_ITEMS for earlier, later in pairwise(places)):
        return example
    start, end = places[0][0], places[-1][1]
    return replace(example, references=(Reference(example.context[start:end], start), *example.spans))


def restyled_prose(example: Example, chance: Random) -> Example:
    """Some texts become a few sentences, some get a stray name, and some are wrapped or in one letter case."""
    example = replace(example, references=tuple(example.spans[:1]), marked=())
    if chance.random() < _EXCERPT:
        example = _few_sentences(example, chance)
    if chance.random() < _STRAY_NAME * (4 if _opens_a_sentence(example) else 1):
        example = _after_a_name(example, chance)
    text = example.context
    if chance.random() < _WRAPPED:
        text = re.sub(rf"(.{{1,{chance.randint(55, 100)}}})(?: |$)", "\\1\n", text)[: len(text)]
    if chance.random() < _ONE_CASE:
        text = chance.choice((str.lower, str.upper))(text)
    return _with_text(example, text, 0) if len(text) == len(example.context) else example


def _starts(text: str) -> list[int]:
    return [0, *sentence_starts(text, 0, len(text))]


def _opens_a_sentence(example: Example) -> bool:
    return any(answer.start in _starts(example.context) for answer in example.spans)


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(text.lower())} - _LEFT_OUT_OF_QUERIES


def _few_sentences(example: Example, chance: Random) -> Example:
    """Those from the one most like the question to the one with the answer, and at times their neighbours."""
    text, asked = example.context, _stems(example.question)
    edges = [*_starts(text), len(text)]
    stems = [_stems(text[start:end]) for start, end in pairwise(edges)]
    rarity = {stem: 1 / max(1, sum(stem in each for each in stems)) for stem in asked}
    kept = [max(range(len(stems)), key=lambda at: sum(rarity[stem] for stem in sorted(asked & stems[at])))]
    for answer in example.spans:
        start = answer.start or 0
        kept += [bisect_right(edges, place) - 1 for place in (start, start + len(answer.text) - 1)]
    before, after = (1 if chance.random() < share else 0 for share in (0.5, 0.3))
    first, last = max(0, min(kept) - before), min(len(stems), max(kept) + 1 + after)
    return _with_text(example, text[edges[first] : edges[last]], -edges[first])


def _after_a_name(example: Example, chance: Random) -> Example:
    """Ends a sentence with a capitalised word just before another begins: the answer's, if it opens one."""
    text = example.context
    answer = next((each.start or 0 for each in example.spans), -1)
    place = answer if _opens_a_sentence(example) else chance.choice(_starts(text))
    words = [word for word in _WORD.findall(text) if word.isalpha() and len(word) > 3]
    if not words or any(answer < place < answer + len(each.text) for each in example.spans):
        return example
    lead = chance.choice(("", "", "", "See ", "Ask ", "Thanks, ", "It was "))
    stray = f"{lead}{chance.choice(words).capitalize()}.{chance.choice('   ' + chr(10))}"
    return _with_text(example, text[:place] + stray + text[place:], len(stray) if place <= answer else 0)


def _with_text(example: Example, text: str, shift: int) -> Example:
    """`shift` is how far the answer has moved."""
    places = [(answer, (answer.start or 0) + shift) for answer in example.spans]
    answers = [replace(answer, text=text[start : start + len(answer.text)], start=start) for answer, start in places]
    return replace(example, context=text, references=tuple(answers))
