"""The `--out` folder: it is new, empty, or the very run that is being resumed."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import msgspec

from rasor._data.examples import Example
from rasor._data.sources import Source
from rasor._errors import RasorError, printable
from rasor._files import clear_partials, close_like, replacing
from rasor._progress import console
from rasor._text.files import read_json
from rasor._training.checkpoint import CHECKPOINT, CHECKPOINT_VERSION
from rasor._training.recipe_keys import checked
from rasor._training.settings import FREE_KEYS, GROUP_OF, Recipe

_LOCK = "lock"


class _Run(msgspec.Struct):
    format_version: int
    recipe: dict[str, Any]  # by key alone, with no groups
    data: str


def data_digest(*data: Sequence[Example]) -> str:
    """Stored runs hold it, so it names the fields that it covers: one added to `Reference` must not change it."""
    digest = hashlib.sha256()
    for examples in data:
        for example in examples:
            answers = example.references and [{"text": each.text, "start": each.start} for each in example.references]
            digest.update(msgspec.msgpack.encode((example.question, example.context, answers)))
    return digest.hexdigest()


def _as_stored(recipe: Recipe) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(recipe.flat()))


class OutFolder:
    def __init__(self, path: Path, resume: bool, data: Iterable[Source | None] = ()) -> None:
        self.path, self.training = path, path / "training"
        self._sources = [Path(each) for each in data if isinstance(each, str | os.PathLike)]
        self._record = self.training / "run.json"
        if self._record.is_file():
            if not resume:
                raise RasorError(f"{path} already holds a run; add --resume to go on, or choose another --out")
        elif path.exists() and not self._is_unused():
            raise RasorError(f"{path} already holds something else; choose a new or empty folder for --out")

    def earlier_settings(self, given: Recipe) -> Recipe | None:
        """A run keeps what it chose, though the bundled model that it chose by may since have changed.

        It keeps every value if it is from a release with fewer keys, whose built-in recipes may have differed too.
        """
        started = self._started().recipe if self._record.is_file() else None
        now = _as_stored(given)
        if started is None:
            return None
        if started.keys() >= now.keys():
            return self._recipe(now | {key: started[key] for key in given.auto})
        if kept := [
            f"{key}={value}" for key, value in started.items() if key not in FREE_KEYS and now.get(key) != value
        ]:
            console.print(printable(f"an earlier rasor started this run, so it keeps {' '.join(kept)}"))
        return self._recipe(started | {key: now[key] for key in FREE_KEYS})

    @contextmanager
    def claim(self, recipe: Recipe, digest: str) -> Iterator[None]:
        """Hold the folder for this run alone."""
        run = _Run(CHECKPOINT_VERSION, _as_stored(recipe), digest)
        lock = filelock.FileLock(self.training / _LOCK, blocking=False)
        try:
            self.training.mkdir(parents=True, exist_ok=True)
            held = lock.acquire()
        except filelock.Timeout as error:
            raise RasorError(f"another process is training in {self.path}; stop it, or choose another --out") from error
        except OSError as error:
            raise RasorError(f"cannot write to {self.path}: {error.strerror}; choose another --out") from error
        with held:
            if self._record.is_file():
                self._require_same(run)
            else:
                close_like(self.path, self._sources)  # weights can give away what they learned from
                with replacing(self._record) as scratch:
                    scratch.write_bytes(msgspec.json.format(msgspec.json.encode(run)))
            self._clear_leftovers()
            yield

    def _is_unused(self) -> bool:
        """Empty, or as a run leaves it that is killed before it has written its record."""
        if not self.path.is_dir() or any(entry != self.training for entry in self.path.iterdir()):
            return False
        if not self.training.is_dir():
            return not self.training.exists()
        begun = self.training.glob(f".{self._record.name}.*.partial")
        return set(self.training.iterdir()) <= {self.training / _LOCK, *begun}

    def _clear_leftovers(self) -> None:
        """Now, since the room may be needed, and these files may never be written again."""
        for path in (self._record, self.training / CHECKPOINT):
            clear_partials(path)

    def _recipe(self, settings: dict[str, Any]) -> Recipe:
        try:
            return Recipe().changed(checked({key: value for key, value in settings.items() if key in GROUP_OF}))
        except RasorError as error:
            cause = str(error).partition(";")[0]
            raise RasorError(f"{self._record} is damaged ({cause}); choose another --out") from error

    def _started(self) -> _Run:
        started = read_json(self._record, _Run, "the record of a run")
        if started.format_version > CHECKPOINT_VERSION:
            raise RasorError(f"{self.path} was started by a newer rasor; upgrade to resume it")
        return started

    def _require_same(self, run: _Run) -> None:
        started = self._started()
        if started.data != run.data:
            raise RasorError(f"{self.path} was started on other data; resume with the same data")
        for key, value in started.recipe.items():
            if key not in FREE_KEYS and run.recipe.get(key) != value:
                raise RasorError(f"{self.path} was started with {key}={value}; resume with the same settings")
