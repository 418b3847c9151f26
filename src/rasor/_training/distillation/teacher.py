"""Distillation targets. They are character spans, so the teacher's tokenizer does not matter."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import closing

import msgspec
import numpy as np

from rasor._progress import track
from rasor._reading.candidates import Search
from rasor._reading.decision import decide
from rasor._reading.locate import find_model
from rasor._reading.scorer import open_scorer
from rasor._runtime.folder import NETWORK
from rasor._runtime.hub import cache_folder
from rasor._training.recipe import Recipe
from rasor._training.samples.pool import Sample, covering_span

_SPANS_A_QUESTION = 12

WeightedSpan = tuple[int, int, float]


class Teacher:
    """Scores each sample once, ever: scores are stored as they come, under the teacher's checksum."""

    def __init__(self, recipe: Recipe, samples: Iterable[Sample]) -> None:
        self._recipe = recipe
        folder = find_model(recipe.teacher, recipe.teacher_int8)
        path = cache_folder() / "teachers-1" / f"{folder.config.checksums[NETWORK][:24]}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        wanted = {self._key(sample): sample for sample in samples if sample.span}
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as store:
            store.execute("PRAGMA journal_mode = WAL")
            store.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, spans BLOB)")
            self._stored = {key: spans for key, spans in store.execute("SELECT * FROM scores") if key in wanted}
            missing = [key for key in wanted if key not in self._stored]
            if not missing:
                return
            pairs = ((wanted[key].example.question, [wanted[key].text]) for key in missing)
            decisions = decide(
                open_scorer(folder), pairs, Search(_SPANS_A_QUESTION, recipe.max_answer_words, overlap=True)
            )
            for key, decision in zip(track(missing, "teacher", len(missing)), decisions, strict=True):
                spans = [(span.start, span.end, span.log_odds) for span in decision.best(allow_no_answer=False)]
                self._stored[key] = msgspec.msgpack.encode(spans)
                store.execute("INSERT OR REPLACE INTO scores VALUES (?, ?)", (key, self._stored[key]))

    def spans(self, sample: Sample) -> list[WeightedSpan]:
        """The labelled span first, then the teacher's, in the sample's tokens. The weights add up to 1."""
        assert sample.span
        recipe, shift = self._recipe, int(sample.passage.starts[0])
        found = [
            (span, log_odds)
            for start, end, log_odds in msgspec.msgpack.decode(self._stored[self._key(sample)])
            if (span := covering_span(sample.passage, start + shift, end + shift))
        ]
        if not found:
            return [(*sample.span, 1.0)]
        weights = np.exp((np.array([log_odds for _, log_odds in found]) - found[0][1]) / recipe.teacher_temperature)
        weights *= recipe.teacher_weight / weights.sum()
        taught = [(*span, weight) for (span, _), weight in zip(found, weights.tolist(), strict=True)]
        return [(*sample.span, 1 - recipe.teacher_weight), *taught]

    def _key(self, sample: Sample) -> bytes:
        described = (sample.example.question, sample.text, self._recipe.max_answer_words)
        return hashlib.sha256(msgspec.msgpack.encode(described)).digest()[:16]
