"""From a model's name to its folder: a bundled model, a folder, or a Hugging Face checkpoint converted once."""

import hashlib
import os
import re
from pathlib import Path

from rasor._errors import RasorError, require_extra
from rasor._reading.config import FORMAT_VERSION
from rasor._reading.folder import CONFIG, ModelFolder
from rasor._runtime.config import Precision
from rasor._runtime.hub import cache_folder
from rasor._text.files import read_json

BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_MODEL = "fast"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?(@\w[\w.-]*)?")


def find_model(name: str | os.PathLike[str] | None, int8: bool = False) -> ModelFolder:
    """`a/b` is a path when `a` exists and a Hub name otherwise; `hf:a/b` is always the Hub; a `Path` never is."""
    name = DEFAULT_MODEL if name is None else name
    bundled = sorted(folder.name for folder in BUNDLED.glob("*") if folder.is_dir())
    if isinstance(name, str) and (on_hub := hub_name(name)):
        return _converted(on_hub, on_hub.replace("/", "--"), int8)
    path = BUNDLED / name if name in bundled else Path(name).expanduser()
    if not name or not path.is_dir():
        raise RasorError(
            f"there is no model {name}; give a model folder, a Hugging Face OWNER/NAME or one of: {', '.join(bundled)}"
        )
    if (path / CONFIG).is_file() and "model_type" in read_json(path / CONFIG, dict, "a model's config"):
        return _converted(str(path.resolve()), _fingerprint(path), int8)
    folder = ModelFolder.open(path)
    if int8 and folder.config.precision != "int8":
        return _converted(folder, _fingerprint(path), int8)
    return folder


def hub_name(name: str) -> str | None:
    if name.startswith("hf:"):
        if not _HUB_NAME.fullmatch(name[3:]):
            raise RasorError(f"{name} is not a Hugging Face name; write hf:OWNER/NAME")
        return name[3:]
    owner, slash, _ = name.partition("/")
    return name if slash and _HUB_NAME.fullmatch(name) and not Path(owner).exists() else None


def _fingerprint(path: Path) -> str:
    files = sorted((str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in path.resolve().iterdir())
    return hashlib.sha256(repr(files).encode()).hexdigest()[:24]


def _converted(source: str | ModelFolder, key: str, int8: bool) -> ModelFolder:
    precision: Precision = "int8" if int8 else "float32"
    path = cache_folder() / f"models-{FORMAT_VERSION}" / f"{key}--{precision}"
    if not (path / CONFIG).is_file():
        require_extra("train", "torch", "transformers", "onnx")
        from rasor._training.conversion import convert  # the one import against the grain: it needs torch

        convert(source, precision, path)
    return ModelFolder.open(path)
