"""A question that names someone is about the documents that do. A model quotes another tenant's rent as readily."""

from collections import defaultdict

import regex

from rasor._reading.candidates import Evidence
from rasor._text.nouns import german_nouns

_LOSS = 3.0  # in log-probability, for each name that a document has fewer than another
_LOSS_OF_A_STRANGER = 6.0  # if it has no trace of a party, as happens to 0.1% of SQuAD's answerable training questions
_MOST_NAMES = 8
_NAME = regex.compile(
    r"""\b(?:[Tt]he|an?)(?:(?:\ \p{Lu}\p{L}*+){2,}|\ \p{Lu}\p{L}*+(?!\ \p{Ll}))(*SKIP)(*FAIL)  # "the Due Date"
      | (?<=[\w,]\ )\p{Lu}\p{L}+\b
      | (?<![\w.,])\d{3,}\b(?![.,]\d)  # a number names an invoice
    """,
    regex.VERBOSE,
)
_FULL_NAME = r"\p{Lu}\p{Ll}++(?: \p{Lu}\p{Ll}++)++"
_BEFORE_A_PARTY = (
    r"\b(?:for|of|to|by|from|with|does|did|must) "
    # In an English question, "de" and "von" are parts of a name.
    r"|^\W{0,3}(?i:was ist|wat|wann(?:eer)?|wer|wie|wel(?:ch|k)\w*|hoe(?:veel)?|chi|combien|qu[eéi]m?|quién"
    r"|quel(?:le)?s?|quand|[cq]u[aá](?:l[ei]?s?|is|n[dt][aeio]s?))\b.{0,200}"
    r" (?:für|von|pour|de|para|por|per|di|voor|van) "
)
PARTY = regex.compile(rf"(?<={_BEFORE_A_PARTY}){_FULL_NAME}|(?<!the ){_FULL_NAME}(?=['’]s)")
_STEM = 4  # letters
_IN_LOWER_CASE = regex.compile(r"\b\p{Ll}")  # a headline's style has none, and its capitals say nothing


def weighed_by_mention(question: str, evidence: list[Evidence]) -> list[Evidence]:
    nouns = german_nouns(question)
    names = [name for name in dict.fromkeys(_NAME.findall(question)) if name not in nouns][:_MOST_NAMES]
    if not names or not _IN_LOWER_CASE.search(question):
        return evidence
    texts: dict[tuple[int, int | None], list[str]] = defaultdict(list)
    for each in evidence:
        texts[each.document] += [each.passage.text, *_labels(each)]
    losses = dict.fromkeys(texts, 0.0)
    for name in names if len(texts) > 1 else ():
        if not any(_is_a_common_word(name, each.passage.text) for each in evidence):
            mention = regex.compile(rf"(?<![^\W_]){name}(?![^\W_])", regex.IGNORECASE)
            for document, own in texts.items():
                losses[document] += 0.0 if any(map(mention.search, own)) else _LOSS
    least = min(losses.values(), default=0.0)
    traces = [_trace(party) for party in PARTY.findall(question)[:_MOST_NAMES]]
    for document, own in texts.items():
        losses[document] -= least
        if not all(any(map(trace.search, own)) for trace in traces):
            losses[document] = max(losses[document], _LOSS_OF_A_STRANGER)
    return [each._replace(log_prior=each.log_prior - losses[each.document]) for each in evidence]


def _labels(evidence: Evidence) -> list[str]:
    """What else may say whom a passage is about."""
    origin, blocks = evidence.origin, evidence.passage.blocks
    return [
        *(blocks[0].section if blocks else ()),
        *map(str, filter(None, [origin.source, origin.id, origin.metadata])),
    ]


def _trace(party: str) -> regex.Pattern[str]:
    """The start of any of its words, or its initials."""
    words = party.split()
    stems, initials = "|".join(word[:_STEM] for word in words), r"\.? ?".join(word[0] for word in words)
    return regex.compile(rf"(?<!\p{{L}})(?:(?i:{stems})|{initials}\b)")


def _is_a_common_word(name: str, text: str) -> bool:
    """As "Tenant" is where a lease says "tenant", "the Tenant" or "Tenant:". A mail address does not count."""
    common = rf"(?<!\S){name.lower()}(?![\w@/-]|\.\w)|\b[Tt]he {name}\b|\b{name}(?: \p{{L}}+)?:"
    return name.isalpha() and regex.search(common, text) is not None
