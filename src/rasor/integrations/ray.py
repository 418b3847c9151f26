"""Stages for Ray Data. Each adds columns to a dataset, among them `error` and `check`, which holds warnings.

A row's document is in the first of the columns `bytes`, `text`, `context` and `path`, or in the one that `column`
names. Each worker loads its model once, and takes `threads` of its node's cores. Without `workers`, Ray starts as many
as there is work and room for.
"""

import pickle
from dataclasses import replace
from functools import partial

from rasor._document.read import require_settings
from rasor._errors import require_count, require_extra, require_probability
from rasor._fields.examples import GivenExamples, folders_of, read_examples
from rasor._fields.extraction import Extractor
from rasor._fields.fields import Fields, read_fields
from rasor._fields.locating import Locator
from rasor._fields.schema import Schema
from rasor._fields.teaching import require_max_error, taught
from rasor._reading.reader import Reader
from rasor._tagger import Place, Tagger

require_extra("ray", "ray", "pandas", "pyarrow")

from ray.data import ActorPoolStrategy, Dataset

from rasor.integrations import _ray_work
from rasor.integrations._ray_attempts import SharedAttempts

__all__ = ["answer", "extract", "tag"]

_ROWS_A_BATCH = 16
_RAYS_OWN_PATIENCE = 30 * 60  # seconds without a finished block, after which Ray stops a run


def extract(
    dataset: Dataset,
    fields: Fields,
    model: Reader | Place | None = None,
    *,
    examples: GivenExamples | None = None,
    max_error: float | None = None,
    min_score: float | None = None,
    column: str | None = None,
    encoding: str | None = None,
    ocr: bool = False,
    workers: int | None = None,
    threads: int = 1,
) -> Dataset:
    """Adds each field's value, quote, score and place, as in the Parquet table of `rasor extract`.

    `examples` are read and learned from here, and only what they teach is sent to the workers.
    """
    Schema(checked := read_fields(fields), "")  # refuses names that clash
    require_max_error("max_error", max_error, examples is not None)
    opener, least = _opener(column, encoding, ocr), require_probability("min_score", min_score)
    extractor = Extractor(checked, _reader(model), least, encoding, ocr)
    if examples is not None:
        extractor = taught(extractor, read_examples(examples, checked, Locator([], folders_of(examples))), max_error)
    work = partial(_ray_work.extracted, opener, replace(extractor, warn=None))
    return _mapped(dataset, work, _pool(workers), threads)


def answer(
    dataset: Dataset,
    model: Reader | Place | None = None,
    *,
    allow_no_answer: bool = True,
    min_score: float | None = None,
    column: str | None = None,
    encoding: str | None = None,
    ocr: bool = False,
    workers: int | None = None,
    threads: int = 1,
) -> Dataset:
    """Asks each row's `question`. Adds `answer_text`, `answer_start`, `answer_end`, `answer_score`, `answer_place`."""
    least = require_probability("min_score", min_score)
    work = partial(_ray_work.answered, _opener(column, encoding, ocr), _reader(model), allow_no_answer, least)
    return _mapped(dataset, work, _pool(workers), threads)


def tag(
    dataset: Dataset,
    tagger: Tagger | Place,
    *,
    column: str | None = None,
    encoding: str | None = None,
    ocr: bool = False,
    workers: int | None = None,
    threads: int = 1,
) -> Dataset:
    """Adds `entities`, each with its text, start, end, type and confidence. The tagger is sent to the workers."""
    opened = tagger if isinstance(tagger, Tagger) else Tagger.load(tagger)
    opened.model._require_words_alone()
    return _mapped(dataset, partial(_ray_work.tagged, _opener(column, encoding, ocr), opened), _pool(workers), threads)


def _opener(column: str | None, encoding: str | None, ocr: bool) -> _ray_work.Opener:
    require_settings(encoding, ocr)
    return _ray_work.Opener(column, encoding, ocr)


def _reader(model: Reader | Place | None) -> Reader:
    """A wrong name is refused here, and not by every worker."""
    return model if isinstance(model, Reader) else Reader.load(model)


def _pool(workers: int | None) -> ActorPoolStrategy:
    return ActorPoolStrategy() if workers is None else ActorPoolStrategy(size=require_count("workers", workers))


def _mapped(dataset: Dataset, work: _ray_work.Work, pool: ActorPoolStrategy, threads: int) -> Dataset:
    mapped = dataset.map_batches(
        _ray_work.Worker,
        fn_constructor_args=(pickle.dumps(work), require_count("threads", threads), SharedAttempts()),
        batch_size=_ROWS_A_BATCH,
        batch_format="pyarrow",
        compute=pool,
        num_cpus=threads,
    )
    if mapped.context.execution_no_progress_timeout_s == _RAYS_OWN_PATIENCE:
        mapped.context.execution_no_progress_timeout_s = -1  # a few long scans can take longer
    return mapped
