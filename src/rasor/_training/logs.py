"""A run's curves, as a TensorBoard event file."""

import time
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from rasor._errors import RasorError


class Logs:
    """Writes at once. PyTorch's `SummaryWriter` leaves that to a thread, which meets a full disk with a traceback."""

    def __init__(self, folder: Path, first_step: int) -> None:
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"  # TensorBoard reads them in the order of names
        # A start makes TensorBoard forget the steps that a killed run logged after its checkpoint.
        self._append(
            Event(step=first_step, file_version="brain.Event:2"),
            Event(step=first_step, session_log=SessionLog(status=SessionLog.START)),
        )

    def add(self, kind: str, step: int, /, **values: float) -> None:
        scalars = [Summary.Value(tag=f"{kind}/{name}", simple_value=value) for name, value in values.items()]
        self._append(Event(step=step, summary=Summary(value=scalars)))

    def _append(self, *events: Event) -> None:
        try:
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("ab") as stream:
                for event in events:
                    event.wall_time = time.time()
                    RecordWriter(stream).write(event.SerializeToString())
        except OSError as error:
            raise RasorError(
                f"cannot write {self._path}: {error.strerror}; make room for it, then add --resume"
            ) from error
