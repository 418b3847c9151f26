"""The processes that train one model together. A run that no launcher started is a team of one."""

import atexit
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
from torch import distributed, nn

from rasor._cores import usable_cores
from rasor._errors import RasorError, require_extra
from rasor._progress import console

Item = TypeVar("Item")

_SIZE_VARIABLES = ("WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE")  # torchrun's, and those of mpirun
_LONGEST_WAIT = timedelta(hours=24)  # the others wait while the leader runs a teacher, or calibrates


class _Loss(nn.Module):
    """PyTorch averages gradients only behind a module's `forward`."""

    def __init__(self, model: nn.Module, loss_at: Callable[[int], torch.Tensor]) -> None:
        super().__init__()
        self.model, self.forward = model, loss_at


@dataclass(frozen=True)
class Team:
    """Every process must make the same calls in the same order. The leader alone writes to `--out`."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def own(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.rank :: self.size]

    def averaging_gradients(
        self, model: nn.Module, loss_at: Callable[[int], torch.Tensor]
    ) -> Callable[[int], torch.Tensor]:
        if self.size == 1:
            return loss_at
        return nn.parallel.DistributedDataParallel(_Loss(model, loss_at), find_unused_parameters=True)

    def mean(self, value: float) -> float:
        if self.size == 1:
            return value
        total = torch.tensor(value, device=self.device)
        distributed.all_reduce(total)
        return total.item() / self.size

    def share(self, content: bytes, sender: int = 0) -> bytes:
        """The sender's bytes, for everyone."""
        if self.size == 1:
            return content
        length = torch.tensor(len(content), device=self.device)
        distributed.broadcast(length, sender)
        if not length:
            return b""
        buffer = bytearray(content if self.rank == sender else int(length))
        values = torch.frombuffer(buffer, dtype=torch.uint8).to(self.device)
        distributed.broadcast(values, sender)
        return values.cpu().numpy().tobytes()

    def gather(self, content: bytes) -> list[bytes]:
        return [self.share(content, sender) for sender in range(self.size)]

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """The others run the block after the leader, so they find its caches filled, and stop at its refusal."""
        if not self.leads:
            if refusal := self.share(b""):
                raise RasorError(refusal.decode())
            yield
            return
        try:
            yield
        except RasorError as error:
            self.share(str(error).encode(errors="replace"))
            raise
        self.share(b"")


def lone_team() -> Team:
    torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
    return Team(torch.device("cuda" if torch.cuda.is_available() else "cpu"))


@contextmanager
def joined_team() -> Iterator[Team]:
    """Only the leader prints."""
    alone, cuda = lone_team(), torch.cuda.is_available()
    if all(os.environ.get(name, "1") == "1" for name in _SIZE_VARIABLES):
        yield alone
        return
    require_extra("train", "accelerate")
    from accelerate import PartialState

    state = PartialState(cpu=not cuda, timeout=_LONGEST_WAIT)
    atexit.register(state.destroy_process_group)
    team = Team(state.device if cuda else torch.device("cpu"), state.process_index, state.num_processes)
    was_quiet, console.quiet = console.quiet, console.quiet or not team.leads
    try:
        yield team
    finally:
        console.quiet = was_quiet
