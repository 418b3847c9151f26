"""The `--out` folder: it is new, empty, or the very run that is being resumed."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import msgspec

from rasor._data.examples import Example
from rasor._errors import RasorError, first_line, printable
from rasor._files import replacing
from rasor._progress import console
from rasor._text.files import read_json
from rasor._training.checkpoint import CHECKPOINT_VERSION
from rasor._training.recipe import FREE_KEYS, Recipe


class _Run(msgspec.Struct):
    format_version: int
    recipe: dict[str, Any]
    data: str


def data_digest(*data: Sequence[Example]) -> str:
    digest = hashlib.sha256()
    for examples in data:
        for example in examples:
            digest.update(msgspec.msgpack.encode((example.question, example.context, example.references)))
    return digest.hexdigest()


class OutFolder:
    def __init__(self, path: Path, resume: bool) -> None:
        self.path, self.training = path, path / "training"
        self._record = self.training / "run.json"
        if self._record.is_file():
            if not resume:
                raise RasorError(f"{path} already holds a run; add --resume to go on, or choose another --out")
        elif path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise RasorError(f"{path} already holds something else; choose a new or empty folder for --out")

    def earlier_settings(self, given: Recipe) -> Recipe | None:
        """A run keeps what it chose, though the bundled model that it chose by may since have changed.

        It keeps every value if it is from a release with fewer keys, whose built-in recipes may have differed too.
        """
        started = self._started().recipe if self._record.is_file() else None
        now = msgspec.json.decode(msgspec.json.encode(given))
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
        run = _Run(CHECKPOINT_VERSION, msgspec.json.decode(msgspec.json.encode(recipe)), digest)
        lock = filelock.FileLock(self.training / "lock", blocking=False)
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
                with replacing(self._record) as scratch:
                    scratch.write_bytes(msgspec.json.format(msgspec.json.encode(run)))
            yield

    def _recipe(self, settings: dict[str, Any]) -> Recipe:
        try:
            return msgspec.convert(settings, Recipe)
        except msgspec.ValidationError as error:
            raise RasorError(f"{self._record} is damaged ({first_line(error)}); choose another --out") from error

    def _started(self) -> _Run:
        started = read_json(self._record, _Run, "the record of a run")
        if started.format_version > CHECKPOINT_VERSION:
            raise RasorError(f"{self.path} was started by a newer rasor; upgrade to resume it")
        return started

    def _require_same(self, run: _Run) -> None:
        started = self._started()
        if started.data != run.data:
            raise RasorError(f"{self.path} was started on other data; resume with the same --train and --dev")
        for key, value in started.recipe.items():
            if key not in FREE_KEYS and run.recipe.get(key) != value:
                raise RasorError(f"{self.path} was started with {key}={value}; resume with the same settings")
