"""A judge's model folder: the network, its tokenizer, the first stage and the calibration."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import safetensors.numpy

from rasor._judging.shortlist import Shortlist
from rasor._runtime.config import Count, FolderConfig
from rasor._runtime.folder import Folder

BUNDLED, SHORTLIST, FORMAT = Path(__file__).with_name("bundled"), "shortlist.safetensors", 1


class Calibration(msgspec.Struct, frozen=True):
    temperature: float = 1.0
    shift: float = 0.0
    per_log_window: float = 0.0  # each further window is one more chance of a false find

    def applied(self, log_odds: np.ndarray, windows: int) -> np.ndarray:
        return log_odds / self.temperature + self.shift + self.per_log_window * np.log(windows)


class JudgeConfig(FolderConfig, frozen=True, kw_only=True):
    window_tokens: Count = 200  # without the statement
    windows: Count = 2  # the most that are read for one statement
    verdicts: Calibration = Calibration()
    categories: Calibration = Calibration()


@dataclass(frozen=True)
class JudgeFolder(Folder[JudgeConfig]):
    config_type = JudgeConfig
    newest_format = FORMAT
    outputs = ("verdicts", "evidence")

    def more_files(self) -> list[str]:
        return [SHORTLIST]

    def shortlist(self) -> Shortlist:
        return Shortlist(**safetensors.numpy.load_file(self.path / SHORTLIST))
