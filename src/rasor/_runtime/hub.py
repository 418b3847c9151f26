"""Files from the Hugging Face Hub, and the folder where converted copies are kept."""

import logging
import os
from pathlib import Path

from rasor._errors import RasorError, first_line


def cache_folder() -> Path:
    if folder := os.environ.get("RASOR_CACHE"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rasor"


def hub_file(repository: str, filename: str, revision: str | None = None) -> Path:
    """A file of a Hub repository, or of a local folder laid out like one. A cached file needs no network."""
    if Path(repository).is_dir():
        if not (path := Path(repository) / filename).is_file():
            raise RasorError(f"{repository} has no {filename}; name a Hugging Face model folder that has one")
        return path

    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(repository, filename, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # its retries would bury our one line
        return Path(huggingface_hub.hf_hub_download(repository, filename, revision=revision))
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        raise RasorError(
            f"cannot download {filename} of {repository} from huggingface.co ({type(error).__name__}: "
            f"{first_line(error)[:60]}); check the name and the network, which the first use needs"
        ) from error
