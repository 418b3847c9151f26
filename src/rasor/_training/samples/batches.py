"""The order of the data, as a function of the seed alone, so that a run can resume at any step."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import torch

from rasor._models.encoded import Targets, Tensors
from rasor._models.span_model import to_tensors
from rasor._reading.span_table import whole_word_spans, widest_span
from rasor._runtime.tokens import Splitter, padded
from rasor._training.distillation.teacher import Teacher, WeightedSpan
from rasor._training.samples.pool import Sample, SamplePool
from rasor._training.settings import BatchSettings, NoAnswerSettings

_BATCHES_A_BUCKET = 64
_MOST_LANES = 8


class Plan:
    """Each epoch shuffles the samples and some fresh negatives into buckets, which are batched by length.

    Successive steps take turns among a few buckets, so a worker that builds every eighth step fills only its own.
    """

    def __init__(self, pool: SamplePool, batches: BatchSettings, no_answer: NoAnswerSettings) -> None:
        self._pool, self._seed, self._batch_size = pool, batches.seed, batches.batch_size
        self._negatives = round(no_answer.negatives * len(pool.samples))
        self._hard_negatives = round(no_answer.hard_negatives * self._negatives)
        self.steps_an_epoch = math.ceil((len(pool.samples) + self._negatives) / batches.batch_size)
        self._skipped = round(batches.skip_epochs * self.steps_an_epoch)
        self.steps = max(1, round(batches.epochs * self.steps_an_epoch))
        self._lanes = 2 ** int(math.log2(min(_MOST_LANES, math.ceil(self.steps_an_epoch / _BATCHES_A_BUCKET))))
        self._order = lru_cache(1)(self._shuffle)
        self._bucket = lru_cache(_MOST_LANES)(self._fill)

    def batch(self, step: int) -> list[Sample]:
        epoch, index = divmod(self._skipped + step, self.steps_an_epoch)
        turn, lane = divmod(index, self._lanes)
        group, place = divmod(turn, _BATCHES_A_BUCKET)
        return self._bucket(epoch, group * _BATCHES_A_BUCKET * self._lanes + lane)[place]

    def samples(self) -> Iterator[Sample]:
        """Every labelled sample that the run will see, at least once."""
        if self.steps >= self.steps_an_epoch:
            return iter(self._pool.samples)
        return (sample for step in range(self.steps) for sample in self.batch(step))

    def _shuffle(self, epoch: int) -> np.ndarray:
        """Numbers past the samples' stand for negatives, the hard ones first."""
        return np.random.default_rng([self._seed, epoch]).permutation(len(self._pool.samples) + self._negatives)

    def _fill(self, epoch: int, first: int) -> list[list[Sample]]:
        """The batches of the bucket that starts at this step of the epoch."""
        random, size = np.random.default_rng([self._seed, epoch, 1 + first]), self._batch_size
        steps = range(first, self.steps_an_epoch, self._lanes)[:_BATCHES_A_BUCKET]
        numbers = np.concatenate([self._order(epoch)[step * size : (step + 1) * size] for step in steps])
        bucket = sorted((self._sample(number, random) for number in numbers.tolist()), key=_length)
        return [bucket[index * size : (index + 1) * size] for index in random.permutation(len(steps))]

    def _sample(self, number: int, random: np.random.Generator) -> Sample:
        pool = self._pool
        if number < len(pool.samples):
            return pool.samples[number]
        hard = number - len(pool.samples) < self._hard_negatives
        asked = pool.samples[random.integers(len(pool.samples))]
        return (pool.hard_negative if hard else pool.negative)(asked, random) or asked


def _length(sample: Sample) -> int:
    return len(sample.question) + len(sample.passage)


def collate(
    samples: Sequence[Sample], splitter: Splitter, max_words: int, teacher: Teacher | None
) -> tuple[Tensors, Targets]:
    def weighted_spans(sample: Sample) -> list[WeightedSpan]:
        if sample.span is None:
            return [(0, 1, 0.0)]
        return teacher.spans(sample) if teacher else [(*sample.span, 1.0)]

    width = max(widest_span(sample.passage, max_words) for sample in samples)
    spans = padded([np.array(weighted_spans(sample)) for sample in samples])
    allowed = [whole_word_spans(row.passage, np.arange(len(row.passage)), width, max_words) for row in samples]
    starts, ends, weights = torch.from_numpy(spans).unbind(dim=-1)
    targets = Targets(starts.long(), ends.long().clamp(min=1), weights.float(), torch.from_numpy(padded(allowed)))
    inputs = splitter.inputs([(sample.question, sample.passage) for sample in samples])
    return to_tensors(inputs, torch.device("cpu")), targets
