"""From texts with entities at character offsets to tokens with IOB2 labels."""

from bisect import bisect_left, bisect_right

from rasor.crf._corpora.corpus import Corpus, Sentence, from_text
from rasor.crf._corpora.cutting import rules_for_marks
from rasor.crf._corpora.offsets import checked
from rasor.crf._corpora.records import Notes, Record
from rasor.crf._text import TextRules


def corpus_of(records: list[Record], source: str, rules: TextRules, trains: bool, notes: Notes) -> Corpus:
    """For training, the rules grow until every entity begins and ends with a token."""
    records = [checked(record, notes) for record in records]
    if any(record.marks is not None for record in records):
        for record in records:
            if record.marks is None:
                notes.add(record.where, "a text that was not labelled, or was rejected, is left out; give [] for none")
        records = [record for record in records if record.marks is not None]
    rules = rules_for_marks(records, rules, notes) if trains else rules
    sentences = [_labelled(record, rules, notes if trains else Notes()) for record in records]
    notes.warn()
    return Corpus(source, "doccano", sentences, rules)


def texts_of(records: list[Record], source: str, rules: TextRules) -> Corpus:
    """To be tagged, so whatever labels they have play no part."""
    return Corpus(source, "doccano", [_labelled(each._replace(marks=None), rules, Notes()) for each in records], rules)


def _labelled(record: Record, rules: TextRules, notes: Notes) -> Sentence:
    sentence = from_text(record.text, rules, record.number)
    sentence.marks, sentence.id = record.marks, record.id
    if record.marks is None:
        return sentence
    starts, ends = [start for start, _ in sentence.spans], [end for _, end in sentence.spans]
    labels = ["O"] * len(starts)
    for start, end, name in sorted(record.marks, key=lambda mark: mark.start - mark.end):
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        if any(label != "O" for label in labels[first:stop]):
            notes.add(record.where, "a span that overlaps one at least as long is left out")
        elif first < stop:
            labels[first:stop] = [f"B-{name}", *[f"I-{name}"] * (stop - first - 1)]
    sentence.rows = [(*row, label) for row, label in zip(sentence.rows, labels, strict=True)]
    return sentence
