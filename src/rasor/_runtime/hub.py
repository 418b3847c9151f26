"""Names and files of the Hugging Face Hub."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rasor._errors import RasorError, first_line

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(?P<revision>\w[\w./+-]*))?")


@dataclass(frozen=True)
class HubAccess:
    """The Hub client's arguments of the same names."""

    token: str | bool | None = field(default=None, repr=False)
    cache_dir: str | Path | None = None
    local_files_only: bool = False


SAVED_LOGIN = HubAccess()


def is_hub_name(name: str) -> bool:
    """Whether it has the form of one, with or without an owner."""
    return bool(_HUB_NAME.fullmatch(name))


def hub_name(name: str) -> str | None:
    """`a/b` is a path when `a` exists and a Hub name otherwise; `hf:a/b` is always the Hub."""
    if name.startswith("hf:"):
        if not is_hub_name(name[3:]):
            raise RasorError(f"{name} is not a Hugging Face name; write hf:OWNER/NAME")
        return name[3:]
    owner, slash, _ = name.partition("/")
    return name if slash and "@" not in owner and is_hub_name(name) and not Path(owner).exists() else None


def split_revision(name: str) -> tuple[str, str | None]:
    """The repository and revision of a Hub name. A path's `@` is never a revision."""
    if not (match := _HUB_NAME.fullmatch(name)):
        raise RasorError(f"there is no folder {name}; give a Hugging Face model's folder, or its OWNER/NAME")
    return match["repository"], match["revision"]


def hub_file(repository: str, filename: str, revision: str | None = None) -> Path:
    """A file of a Hub repository, or of a local folder laid out like one. A cached file needs no network."""
    if Path(repository).is_dir():
        if not (path := Path(repository) / filename).is_file():
            raise RasorError(f"{repository} has no {filename}; name a Hugging Face model folder that has one")
        return path

    import huggingface_hub

    with _downloading(repository, revision, filename):
        cached = huggingface_hub.try_to_load_from_cache(repository, filename, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(huggingface_hub.hf_hub_download(repository, filename, revision=revision))


def hub_folder(repository: str, revision: str | None, patterns: Sequence[str], access: HubAccess) -> Path:
    """A folder with those of a repository's top files that match. With no network, an earlier download serves."""
    import huggingface_hub
    from huggingface_hub.utils import tqdm

    class TerminalBar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": options.get("disable") or None})  # None: not in a log

    wanted: dict[str, Any] = {"revision": revision, "allow_patterns": list(patterns), "ignore_patterns": "*/*"}
    with _downloading(repository, revision, "the files"):
        folder = huggingface_hub.snapshot_download(repository, tqdm_class=TerminalBar, **wanted | vars(access))
    return Path(str(folder))


@contextmanager
def _downloading(repository: str, revision: str | None, what: str) -> Iterator[None]:
    from huggingface_hub import errors

    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.ERROR)  # its retries would bury our one line
    try:
        yield
    except errors.RepositoryNotFoundError as error:
        raise RasorError(
            f"there is no folder {repository}, and huggingface.co has no such model that you may read; "
            "check the name, or run `hf auth login` if the model is private or gated"
        ) from error
    except errors.RevisionNotFoundError as error:
        raise RasorError(f"{repository} has no revision {revision}; name a branch, tag or commit of it") from error
    except errors.RemoteEntryNotFoundError as error:
        raise RasorError(f"{repository} has no {what}; name a Hugging Face model that has one") from error
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        raise RasorError(
            f"cannot download {what} of {repository} from huggingface.co ({type(error).__name__}: "
            f"{first_line(error)[:60]}); check the name and the network, which the first use needs"
        ) from error
    finally:
        logger.setLevel(level)
