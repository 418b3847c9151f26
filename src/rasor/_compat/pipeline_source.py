"""Which model a pipeline reads with, from the arguments that transformers 4's factory took."""

import hashlib
import tempfile
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from rasor._errors import RasorError, RasorWarning
from rasor._files import cache_folder
from rasor._reading.locate import READERS, AnyScorer, load_scorer
from rasor._runtime.catalogue import ModelName
from rasor._runtime.checkpoints import is_checkpoint
from rasor._runtime.hub import SAVED_LOGIN, HubAccess, is_hub_name

# They choose how PyTorch loads or runs a model, which is not what runs it here.
_IGNORED = {
    "attn_implementation",
    "binary_output",
    "config",
    "dtype",
    "low_cpu_mem_usage",
    "torch_dtype",
    "trust_remote_code",
    "use_fast",
    "use_safetensors",
}
_HUB_ARGUMENTS = ("token", "use_auth_token", "cache_dir", "local_files_only")
LOADING_ARGUMENTS = {*_IGNORED, *_HUB_ARGUMENTS, "model_kwargs"}


@dataclass(frozen=True)
class Source:
    """Enough to open the model again in another process. It holds no token, since it is pickled."""

    model: ModelName
    tokenizer: ModelName
    use_cuda: bool

    @classmethod
    def of(cls, model: Any, tokenizer: Any, revision: str | None, devices: tuple[object, ...]) -> Self:
        on_cpu = {str(device) for device in devices} & {"-1", "cpu"}
        name = _name(model, revision)
        if tokenizer is None and hasattr(model, "save_pretrained"):
            tokenizer = model.name_or_path or None
        return cls(name, _tokenizer_name(tokenizer, name, revision), use_cuda=not on_cpu)

    def open(self, access: HubAccess = SAVED_LOGIN) -> AnyScorer:
        return load_scorer(self.model, use_cuda=self.use_cuda, tokenizer=self.tokenizer, access=access)


def flattened(loading: Mapping[str, Any]) -> dict[str, Any]:
    """The loading arguments, with those in `model_kwargs` beside them."""
    inner = loading.get("model_kwargs") or {}
    if unknown := sorted(inner.keys() - {*_IGNORED, *_HUB_ARGUMENTS, "device_map"}):
        raise RasorError(f"rasor cannot apply {', '.join(unknown)} in model_kwargs; leave that out")
    return {name: value for name, value in (*inner.items(), *loading.items()) if value is not None}


def hub_access(loading: Mapping[str, Any]) -> HubAccess:
    token = loading.get("token", loading.get("use_auth_token"))
    return HubAccess(token, loading.get("cache_dir"), bool(loading.get("local_files_only")))


def _name(given: Any, revision: str | None) -> ModelName:
    """As in transformers, a name with no owner is on the Hub too, and a folder has no revisions."""
    name = _saved(given) if hasattr(given, "save_pretrained") else given
    if isinstance(name, str) and name not in (*READERS.bundled_names(), *READERS.composites):
        if "/" not in name.partition("@")[0] and is_hub_name(name) and not Path(name).exists():
            name = f"hf:{name}"
        if revision and isinstance(READERS.place(name), str) and "@" not in name:
            name = f"{name}@{revision}"
    return READERS.portable(name)


def _tokenizer_name(given: Any, model: ModelName, revision: str | None) -> ModelName:
    """None stands for the model's own."""
    if isinstance(given, tuple):
        given, options = given
        if changed := ", ".join(sorted(options.keys() - _IGNORED)):
            raise RasorError(f"rasor cannot set {changed} on a tokenizer's name; load the tokenizer so, and give that")
    if given is None:
        return None
    if READERS.is_composite(model):
        return None if given == model else _own_instead()
    place = READERS.place(model)
    if isinstance(place, Path) and not is_checkpoint(place):
        given = str(getattr(given, "name_or_path", given))
        same = given == model or Path(given).expanduser().resolve() == place.resolve()
        return None if same else _own_instead()
    return _name(given, revision)


def _own_instead() -> ModelName:
    message = "the tokenizer is not the one that this model was trained with; the model reads with its own"
    warnings.warn(message, RasorWarning, stacklevel=5)
    return None


def _saved(loaded: Any) -> Path:
    """A model or tokenizer of transformers as it is in memory, where it may have been trained or changed.

    The folder is named by its content, so the same one is converted only once.
    """
    shelf = cache_folder() / "from-memory"
    shelf.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=shelf) as scratch:
        written, digest = Path(scratch, "written"), hashlib.sha256()
        written.mkdir(mode=0o700)
        loaded.save_pretrained(written)
        for path in sorted(filter(Path.is_file, written.iterdir())):
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        folder = shelf / digest.hexdigest()[:24]
        with suppress(OSError):  # it is already there
            written.rename(folder)
    return folder
