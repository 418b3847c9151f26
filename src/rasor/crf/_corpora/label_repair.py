"""Entity labels as files hold them (IOB1, lower case, a stray `I-`), rewritten to obey IOB2 or BIOES."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rasor._chain.schemes import RULES, continues, find_entities, scheme_of, split_label
from rasor._errors import RasorError, warn_user
from rasor.crf._corpora.corpus import Corpus

_ROLE = re.compile(r"^(?:[bimeslu](?=-.)|o$)")


def mended(corpus: Corpus, given: list[list[str]]) -> list[list[str]]:
    spelling = {label: _ROLE.sub(lambda role: role[0].upper(), label) for labels in given for label in labels}
    y = [[spelling[label] for label in labels] for labels in given]
    marking = sum(bool(split_label(label)[0]) for labels in y for label in labels)
    if 2 * marking <= sum(map(len, y)) or not any(split_label(label)[1] for label in spelling.values()):
        return given
    for sentence, labels in zip(corpus.sentences, y, strict=True):
        for line, label in zip(sentence.lines, labels, strict=True):
            if not split_label(label)[0]:
                raise RasorError(
                    f"{corpus.source}, line {line}: the label {label!r:.40} is not O, B-TYPE or I-TYPE "
                    "like the others; mend it, or train with --keep-labels"
                )
    scheme = scheme_of(spelling.values()) or "IOB2"
    faults = list(_faults(corpus, y, scheme))
    if not faults:
        return y
    pairs = (pair for labels in y for pair in pairwise([None, *labels]))
    if scheme == "IOB2" and all(continues(a, "I" + b[1:]) for a, b in pairs if b is not None and b[0] == "B"):
        note = f"{corpus.source}: the labels are IOB1, and are read as IOB2"
    else:
        note = f"{faults[0]} in {scheme}; entities there are read as conlleval reads them ({len(faults)} in the file)"
    warn_user(note)
    roles = {label[0] for label in spelling.values()}
    closing = "" if scheme == "IOB2" else "LU" if roles & {"L", "U"} else "ES"
    return [_relabelled(labels, "M" if "M" in roles else "I", closing) for labels in y]


def _faults(corpus: Corpus, y: list[list[str]], scheme: str) -> Iterator[str]:
    for sentence, labels in zip(corpus.sentences, y, strict=True):
        for position, (previous, label) in enumerate(pairwise([None, *labels, None])):
            if not RULES[scheme](previous, label):
                line = sentence.lines[min(position, len(labels) - 1)]
                shown = "the end" if label is None else repr(label), "the start" if previous is None else repr(previous)
                yield f"{corpus.source}, line {line}: {shown[0]} cannot follow {shown[1]}"


def _relabelled(labels: list[str], inside: str, closing: str) -> list[str]:
    """`closing` holds the roles of an entity's last token and of its only token, in the schemes that have them."""
    result = ["O"] * len(labels)
    for name, start, end in find_entities(labels):
        roles = ["B", *inside * (end - start - 1)]
        if closing:
            roles[-1] = closing[1] if end - start == 1 else closing[0]
        result[start:end] = [f"{role}-{name}" if name else role for role in roles]
    return result
