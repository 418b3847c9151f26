"""Counts what section 6 of the RaSoR paper shows by example. paper-results/method.md states each rule.

python benchmarks/paper_claims.py dev-v1.1.json

Parses, lemmas and entities are model-labelled, by spaCy's en_core_web_sm.
"""

import argparse
import random
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import numpy as np
import spacy

from rasor import Document
from rasor._data.squad import read_squad
from rasor._evaluation.explanation import explain_answer
from rasor._evaluation.metrics import score_answer
from rasor._progress import track
from rasor._reading.locate import find_model
from rasor._reading.scorer import open_scorer
from rasor._text.words import word_offsets

QUESTION_TAGS = {"WDT", "WP", "WP$", "WRB"}
KINDS = {
    "person or group": ("PERSON", "ORG", "NORP"),
    "place": ("GPE", "LOC", "FAC"),
    "time": ("DATE", "TIME"),
    "number": ("CARDINAL", "ORDINAL", "QUANTITY", "PERCENT", "MONEY"),
    "other name": ("EVENT", "WORK_OF_ART", "LAW", "LANGUAGE", "PRODUCT"),
}
KIND_OF = {label: kind for kind, labels in KINDS.items() for label in labels}
BESIDE = 2  # words on either side of the answer
TOP = 3


def phrase(parsed, start, end):
    return parsed.char_span(int(start), int(end), alignment_mode="expand")


def core(span):
    """Its first and last token, less punctuation and articles at the edges."""
    kept = [token.i for token in span if not (token.is_punct or token.is_space or token.lower_ in ("a", "an", "the"))]
    return (kept[0], kept[-1]) if kept else None


def constituents(parsed):
    subtrees = (parsed[token.left_edge.i : token.right_edge.i + 1] for token in parsed)
    return {core(span) for span in (*subtrees, *parsed.noun_chunks, *parsed.ents)} - {None}


def kind(span):
    return KIND_OF.get(span.root.ent_type_)


def overlap(first, second):
    return first.start < second.end and second.start < first.end


def independent_mask(explained, asked, reference):
    """Each claim here and below is its name, whether it holds, and how often it would by chance."""
    naming = {token.i for token in asked[0].doc if token.tag_ in QUESTION_TAGS}
    naming |= {
        token.head.i
        for token in asked[0].doc
        if token.i in naming and token.head.i > token.i and token.head.pos_ in ("NOUN", "PROPN", "ADJ", "ADV")
    }
    parsed = reference.doc
    near = *parsed[max(0, reference.start - BESIDE) : reference.start], *parsed[reference.end : reference.end + BESIDE]
    lemmas = {token.lemma_.lower() for token in (*near, reference.root.head) if not token.is_punct}
    names_kind = np.array([token.i in naming for token in asked])
    attaches = np.array([token.lemma_.lower() in lemmas for token in asked]) & ~names_kind
    picked = explained.question_attention.argmax()
    yield "the independent mask picks a word that names the kind of answer", names_kind[picked], names_kind.mean()
    yield "it picks another word, which the passage attaches to the answer", attaches[picked], attaches.mean()


def aligned_mask(explained, asked, parsed, vectors):
    lemmas, asked_vectors = np.array([token.lemma_.lower() for token in asked]), vectors(explained.question_words)
    for (start, end), weights in zip(explained.words.tolist(), explained.alignment, strict=True):
        word = phrase(parsed, start, end)[0]
        if word.is_stop or word.is_punct:
            continue
        if (same := lemmas == word.lemma_.lower()).any():
            yield (
                "the aligned mask picks a word's own lemma, if the question has it",
                same[weights.argmax()],
                same.mean(),
            )
        else:
            nearest = (asked_vectors @ vectors([explained.text[start:end]])[0]).argmax()
            yield "otherwise it picks the word with the nearest vector", weights.argmax() == nearest, 1 / len(asked)


def best_spans(spans, reference, whole):
    def by_chance(span):
        start = random.randrange(len(span.doc) - len(span) + 1)
        return core(span.doc[start : start + len(span)]) in whole

    yield "the reference is a constituent", core(reference) in whole, by_chance(reference)
    yield "the best span is a constituent", core(spans[0]) in whole, by_chance(spans[0])
    yield f"the best {TOP} all are", all(core(span) in whole for span in spans), all(map(by_chance, spans))
    if kind(reference):
        entities = [kind(entity) == kind(reference) for entity in reference.doc.ents]
        yield (
            f"the best {TOP} are all of the reference's kind, if it has one",
            all(kind(span) == kind(reference) for span in spans),
            np.mean(entities) ** TOP,
        )


def error(predicted, reference):
    others = [entity for entity in reference.doc.ents if not overlap(entity, reference)]
    if not kind(reference) or not others:
        return
    holds = [(kind(span) == kind(reference), span.sent == reference.sent) for span in (predicted, *others)]
    same_kind, same_sentence = np.array(holds).T
    yield "a wrong answer is of the right kind", same_kind[0], same_kind[1:].mean()
    yield "and it is in the right sentence too", (same_kind & same_sentence)[0], (same_kind & same_sentence)[1:].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--model", default="paper", help="one with both of the paper's question representations")
    parser.add_argument("--questions", type=int, help="the first so many; by default all")
    arguments = parser.parse_args()
    random.seed(0)
    scorer, parse, counts = open_scorer(find_model(arguments.model)), spacy.load("en_core_web_sm"), defaultdict(list)
    examples = read_squad(arguments.dev)[: arguments.questions]
    passage = lru_cache(1)(lambda text: (parsed := parse(text), constituents(parsed)))
    questions = parse.pipe((example.question.strip() for example in examples), disable=["ner"])
    for example, question in zip(track(examples, "questions", len(examples)), questions, strict=True):
        explained, (parsed, whole) = (
            explain_answer(scorer, example.question, Document(example.context)),
            passage(example.context),
        )
        asked = [
            phrase(question, *offsets)[0] for offsets in word_offsets(question.text)[: len(explained.question_words)]
        ]
        reference = phrase(parsed, example.spans[0].start, example.spans[0].start + len(example.spans[0].text))
        spans = [phrase(parsed, span.start, span.end) for span in explained.spans[:TOP]]
        is_wrong = not score_answer(spans[0].text, example)[1]
        for claim, *outcome in (
            *independent_mask(explained, asked, reference),
            *aligned_mask(explained, asked, parsed, scorer.splitter.vectors),
            *best_spans(spans, reference, whole),
            *(error(spans[0], reference) if is_wrong else ()),
        ):
            counts[claim].append(outcome)
        counts["the best span shares no word with a reference"].append((is_wrong, np.nan))
    print("| claim | cases | holds | by chance |", "| --- " * 4 + "|", sep="\n")
    for claim, outcomes in counts.items():
        shares = ("" if np.isnan(share) else f"{share:.1%}" for share in np.mean(outcomes, axis=0))
        print("|", " | ".join([claim, f"{len(outcomes):,}", *shares]), "|")


if __name__ == "__main__":
    main()
