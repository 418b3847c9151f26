"""A sentence with its labels, entities and confidences."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from rasor._chain.schemes import marks_entities
from rasor._tagging.entities import lattice_of, placed
from rasor._tagging.labeller import Labeller
from rasor._tagging.reports import Report
from rasor.crf._corpora.corpus import Corpus, Sentence
from rasor.crf._features.sparse import chunks


def predictions(labeller: Labeller, corpus: Corpus, X: list) -> Iterator[list[str]]:
    if corpus.format in ("text", "doccano"):
        for sentence in corpus.sentences:
            yield labeller._label_set().names(lattice_of(labeller, *sentence.as_text()).best_paths())
    else:
        for first, stop in chunks(X):
            yield from labeller.predict(X[first:stop])


def tagging(labeller: Labeller, sentence: Sentence, x: Sequence, nbest: int | None) -> Report:
    """Offsets refer to `text`: the text as given, or the words joined by spaces."""
    words, label_set = [row[0] for row in x], labeller._label_set()
    text, spans = (Sentence(list(x), sentence.lines) if sentence.text is None else sentence).as_text()
    lattice = labeller._lattice(x) if sentence.text is None else lattice_of(labeller, text, spans)
    path = lattice.best_paths()
    entities = placed(label_set, lattice, path, text, spans) if marks_entities(label_set.labels) else []
    report = {
        "line": sentence.lines[0] if words else None,
        **({} if sentence.id is None else {"id": sentence.id}),
        "text": text,
        "tokens": words,
        "labels": label_set.names(path),
        "confidences": np.minimum(lattice.marginals[np.arange(len(path)), path], 1).tolist(),
        "entities": [asdict(entity) for entity in entities],
    }
    if nbest:
        report["nbest"] = [{"labels": label_set.names(path), "probability": p} for path, p in lattice.nbest(nbest)]
    return report
