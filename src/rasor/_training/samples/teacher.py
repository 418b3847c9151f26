"""Distillation targets. They are character spans, so the teacher's tokenizer does not matter."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import numpy as np

from rasor._errors import RasorError
from rasor._files import cache_folder
from rasor._progress import track
from rasor._reading.candidates import Search
from rasor._reading.decision import decide
from rasor._reading.locate import find_model
from rasor._reading.scorer import open_scorer
from rasor._runtime.folder import NETWORK
from rasor._training.samples.pool import Sample, covering_span
from rasor._training.settings import DistillationSettings

_SPANS_A_QUESTION = 12

WeightedSpan = tuple[int, int, float]


@contextmanager
def _score_store(path: Path) -> Iterator[sqlite3.Connection]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as store:
            store.execute("PRAGMA journal_mode = WAL")
            store.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, spans BLOB)")
            yield store
    except sqlite3.OperationalError as error:
        raise RasorError(
            f"cannot write the teacher's scores to {path}: {error}; make room, or set RASOR_CACHE to another folder"
        ) from error
    except sqlite3.DatabaseError as error:
        raise RasorError(f"the teacher's scores in {path} are damaged; delete that file, and run again") from error


class Teacher:
    """Scores each sample once, ever: scores are stored as they come, under the teacher's checksum."""

    def __init__(self, settings: DistillationSettings, max_answer_words: int, samples: Iterable[Sample]) -> None:
        self._settings, self._max_words = settings, max_answer_words
        folder = find_model(settings.teacher, settings.teacher_int8)
        path = cache_folder() / "teachers-1" / f"{folder.config.checksums[NETWORK][:24]}.sqlite"
        wanted = {self._key(sample): sample for sample in samples if sample.span}
        with _score_store(path) as store:
            self._stored = {key: spans for key, spans in store.execute("SELECT * FROM scores") if key in wanted}
            missing = [key for key in wanted if key not in self._stored]
            if not missing:
                return
            pairs = ((wanted[key].example.question, [wanted[key].text]) for key in missing)
            decisions = decide(open_scorer(folder), pairs, Search(_SPANS_A_QUESTION, max_answer_words, overlap=True))
            for key, decision in zip(track(missing, "teacher", len(missing)), decisions, strict=True):
                spans = [(span.start, span.end, span.log_odds) for span in decision.best(allow_no_answer=False)]
                self._stored[key] = msgspec.msgpack.encode(spans)
                store.execute("INSERT OR REPLACE INTO scores VALUES (?, ?)", (key, self._stored[key]))

    def spans(self, sample: Sample) -> list[WeightedSpan]:
        """The labelled span first, then the teacher's, in the sample's tokens. The weights add up to 1."""
        assert sample.span
        settings, shift = self._settings, int(sample.passage.starts[0])
        found = [
            (span, log_odds)
            for start, end, log_odds in msgspec.msgpack.decode(self._stored[self._key(sample)])
            if (span := covering_span(sample.passage, start + shift, end + shift))
        ]
        if not found:
            return [(*sample.span, 1.0)]
        weights = np.exp((np.array([log_odds for _, log_odds in found]) - found[0][1]) / settings.teacher_temperature)
        weights *= settings.teacher_weight / weights.sum()
        taught = [(*span, weight) for (span, _), weight in zip(found, weights.tolist(), strict=True)]
        return [(*sample.span, 1 - settings.teacher_weight), *taught]

    def _key(self, sample: Sample) -> bytes:
        described = (sample.example.question, sample.text, self._max_words)
        return hashlib.sha256(msgspec.msgpack.encode(described)).digest()[:16]
