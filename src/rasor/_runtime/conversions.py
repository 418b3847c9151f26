"""The cache of converted models, and the child process that fills it.

In a process of its own, a conversion's memory and threads never stay in the one that answers.
"""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from rasor._errors import RasorError, require_extra
from rasor._files import cache_folder
from rasor._runtime.bert_checkpoints import reads_without_torch
from rasor._runtime.checkpoints import Checkpoint, CheckpointFiles
from rasor._runtime.config import Precision
from rasor._runtime.folder import Folder

TaskFolder = TypeVar("TaskFolder", bound=Folder[Any])

_REFUSAL = "rasor refuses: "  # marks our line among whatever the libraries print


class Job(msgspec.Struct, frozen=True):
    """What a converter is asked to do. Its folders are all on this machine."""

    name: str
    source: str
    tokenizer: str | None  # None: the source is a model folder, not a checkpoint
    precision: Precision
    out: str

    @property
    def card(self) -> str:
        return f"# {self.name}\n\nA {self.precision} copy made by rasor. The original's licence and model card apply.\n"


@dataclass(frozen=True)
class Converter(Generic[TaskFolder]):
    module: str  # run with `python -m`; it calls `serve_job`
    light_module: str  # the same, for the checkpoints that need no torch
    folder_type: type[TaskFolder]
    cache_name: str

    def from_checkpoint(self, checkpoint: Checkpoint, int8: bool) -> TaskFolder:
        precision: Precision = "int8" if int8 else "float32"
        key = _key(checkpoint.place)
        if checkpoint.tokenizer is not None:
            key += f"--{_digest(_key(checkpoint.tokenizer))}"

        def job_for(out: Path) -> Job:
            files = checkpoint.files()
            return Job(files.name, str(files.weights), str(files.tokenizer), precision, str(out))

        return self._cached(f"{key}--{precision}", job_for)

    def quantised(self, folder: TaskFolder) -> TaskFolder:
        path = folder.path
        return self._cached(f"{_key(path)}--int8", lambda out: Job(path.name, str(path), None, "int8", str(out)))

    def _cached(self, key: str, job_for: Callable[[Path], Job]) -> TaskFolder:
        """A copy that is absent, half written or damaged is made again."""
        out = cache_folder() / self.cache_name / key
        with suppress(RasorError):
            return self.folder_type.open(out)
        job = job_for(out)
        is_light = job.tokenizer and reads_without_torch(
            CheckpointFiles(job.name, Path(job.source), Path(job.tokenizer))
        )
        if not is_light:
            require_extra("train", "torch", "transformers")
        with _only_converter_of(out, job.name):
            with suppress(RasorError):  # another process may have made it while this one waited
                return self.folder_type.open(out)
            run_job(self.light_module if is_light else self.module, job)
        return self.folder_type.open(out)


def run_job(module: str, job: Job) -> None:
    from rasor._progress import Progress, console  # Rich is slow to import, and this runs once

    console.print(f"converting {job.name} to {job.precision}; this is done once")
    # The child finds the modules that this process finds, and with -P no others in the working folder.
    command = [sys.executable, "-P", "-m", module, *(field or "" for field in msgspec.structs.astuple(job))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "PYTHONIOENCODING": "utf-8"}
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, **pipes) as child, Progress("converting", None) as progress:
        try:
            while (printed := _printed_at_exit(child)) is None:
                progress.advance(note="seconds")
        finally:
            child.kill()  # after an interrupt; it does nothing to a child that has ended
    if child.returncode:
        raise RasorError(_cause(job, child.returncode, printed))


def serve_job(convert: Callable[[Job], None]) -> None:
    """The child's side of `run_job`."""
    fields = dict(zip(Job.__struct_fields__, (field or None for field in sys.argv[1:]), strict=True))
    try:
        convert(msgspec.convert(fields, Job))
    except RasorError as error:
        sys.exit(f"\n{_REFUSAL}{error}")


def _printed_at_exit(child: subprocess.Popen[bytes]) -> str | None:
    """None if it is still running a second later."""
    try:
        return child.communicate(timeout=1)[0].decode(errors="replace")
    except subprocess.TimeoutExpired:
        return None


def _cause(job: Job, status: int, printed: str) -> str:
    lines = printed.strip().splitlines()
    for line in lines:
        if line.startswith(_REFUSAL):
            return line.removeprefix(_REFUSAL)
    if status < 0:
        return f"converting {job.name} was stopped by signal {-status}, perhaps for lack of memory; free some and retry"
    last = lines[-1].strip()[:200] if lines else f"exit status {status}"
    return f"converting {job.name} failed ({last}); check the disk space, or name another model"


@contextmanager
def _only_converter_of(out: Path, name: str) -> Iterator[None]:
    import filelock

    from rasor._progress import console

    lock = filelock.FileLock(out.with_name(f".{out.name}.lock"))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        console.print(f"waiting for another process to convert {name}")
        lock.acquire()
    except OSError as error:
        raise RasorError(
            f"cannot write to the cache {out.parent}: {error.strerror}; set RASOR_CACHE to a writable folder"
        ) from error
    try:
        yield
    finally:
        lock.release()


def _key(place: Path | str) -> str:
    """A folder is converted again when one of its files changes. A Hub name is not looked up again."""
    if isinstance(place, str):
        return place.replace("/", "--")
    files = [file for file in place.resolve().iterdir() if file.exists()]
    return _digest(repr(sorted((str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
