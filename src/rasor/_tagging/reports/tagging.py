"""A sentence with its labels, entities and confidences."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from rasor._chain.schemes import marks_entities
from rasor.crf._corpora.corpus import Sentence
from rasor.crf._estimator import CRF
from rasor.crf._reports import Report


def tagging(crf: CRF, sentence: Sentence, x: Sequence, nbest: int | None) -> Report:
    """Offsets refer to `text`: the text as given, or the words joined by spaces."""
    words = [row[0] for row in x]
    text, spans = sentence.text, sentence.spans
    if text is None:
        text, ends = " ".join(words), accumulate(len(word) + 1 for word in words)
        spans = [(end - 1 - len(word), end - 1) for word, end in zip(words, ends, strict=True)]
    label_set, lattice = crf._label_set(), crf._lattice(x)
    path = lattice.best_paths()
    entities = []
    for entity in label_set.entities(lattice, path) if marks_entities(label_set.labels) else ():
        start, end = spans[entity.start][0], spans[entity.end - 1][1]
        entities.append(
            {"text": text[start:end], "type": entity.type, "start": start, "end": end, "confidence": entity.confidence}
        )
    report = {
        "line": sentence.lines[0] if words else None,
        "text": text,
        "tokens": words,
        "labels": label_set.names(path),
        "confidences": np.minimum(lattice.marginals[np.arange(len(path)), path], 1).tolist(),
        "entities": entities,
    }
    if nbest:
        report["nbest"] = [{"labels": label_set.names(path), "probability": p} for path, p in lattice.nbest(nbest)]
    return report
