"""Writing a trained judge as a model folder."""

from pathlib import Path

import safetensors.numpy
from tokenizers import Tokenizer

from rasor._judging.folder import FORMAT, SHORTLIST, JudgeConfig
from rasor._judging.shortlist import Shortlist
from rasor._judging.windows import LONGEST_WINDOW
from rasor._runtime.config import SubwordInputs
from rasor._runtime.folder import TOKENIZER, write_folder

UNCALIBRATED = JudgeConfig(format_version=FORMAT, inputs=SubwordInputs(LONGEST_WINDOW), precision="int8")


def write_judge(
    path: Path, network: bytes, tokenizer: Tokenizer, shortlist: Shortlist, config: JudgeConfig, card: str
) -> None:
    files = {TOKENIZER: tokenizer.to_str().encode(), SHORTLIST: safetensors.numpy.save(vars(shortlist))}
    write_folder(path, config, network, None, card, files)
