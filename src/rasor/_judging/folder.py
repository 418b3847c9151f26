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
    first_stage: float = 0.0  # the weight of its opinion of a window

    def applied(self, log_odds: np.ndarray, log_priors: np.ndarray) -> np.ndarray:
        return log_odds / self.temperature + self.shift + self.first_stage * log_priors


class JudgeConfig(FolderConfig, frozen=True, kw_only=True):
    window_tokens: Count = 200  # without the statement
    windows: Count = 3  # the most that are read for one statement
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
