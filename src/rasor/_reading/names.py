"""A question that names someone is about the documents that do. A model quotes another tenant's rent as readily."""

from collections import defaultdict

import regex

from rasor._reading.candidates import Evidence

_LOSS = 3.0  # in log-probability, for each name that a document has fewer than another
_MOST_NAMES = 8
_NAME = regex.compile(
    r"""\b(?:[Tt]he|an?)(?:(?:\ \p{Lu}\p{L}*+){2,}|\ \p{Lu}\p{L}*+(?!\ \p{Ll}))(*SKIP)(*FAIL)  # "the Due Date"
      | (?<=[\w,]\ )\p{Lu}\p{L}+\b
      | (?<![\w.,])\d{3,}\b(?![.,]\d)  # a number names an invoice
    """,
    regex.VERBOSE,
)
_IN_LOWER_CASE = regex.compile(r"\b\p{Ll}")  # a headline's style has none, and its capitals say nothing


def weighed_by_mention(question: str, evidence: list[Evidence]) -> list[Evidence]:
    documents = defaultdict(list)
    for each in evidence:
        documents[each.document].append(each)
    if len(documents) < 2 or not _IN_LOWER_CASE.search(question):
        return evidence
    held = dict.fromkeys(documents, 0)
    for name in list(dict.fromkeys(_NAME.findall(question)))[:_MOST_NAMES]:
        if any(_is_a_common_word(name, each.passage.text) for each in evidence):
            continue
        mention = regex.compile(rf"(?<![^\W_]){name}(?![^\W_])", regex.IGNORECASE)
        for document, parts in documents.items():
            if any(mention.search(text) for part in parts for text in (part.passage.text, part.origin.source or "")):
                held[document] += 1
    most = max(held.values())
    return [each._replace(log_prior=each.log_prior - _LOSS * (most - held[each.document])) for each in evidence]


def _is_a_common_word(name: str, text: str) -> bool:
    """As "Tenant" is where a lease says "tenant", "the Tenant" or "Tenant:". A mail address does not count."""
    common = rf"(?<!\S){name.lower()}(?![\w@/-]|\.\w)|\b[Tt]he {name}\b|\b{name}(?: \p{{L}}+)?:"
    return name.isalpha() and regex.search(common, text) is not None
