"""From a model's name to its folder: a bundled model, a folder, or a Hugging Face checkpoint converted once."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from rasor._errors import RasorError
from rasor._runtime.checkpoints import Checkpoint, is_checkpoint
from rasor._runtime.conversions import Converter, TaskFolder
from rasor._runtime.folder import CONFIG
from rasor._runtime.hub import SAVED_LOGIN, HubAccess, hub_name

ModelName = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Catalogue(Generic[TaskFolder]):
    """The models of one task."""

    bundled: Path
    default: str
    converter: Converter[TaskFolder]
    composites: tuple[str, ...] = ()  # names of several models that work as one, and have no folder

    def find(
        self, name: ModelName, int8: bool = False, tokenizer: ModelName = None, access: HubAccess = SAVED_LOGIN
    ) -> TaskFolder:
        """`tokenizer` takes the place of a checkpoint's own. A model that rasor trained always reads with its own."""
        place = self.place(name)
        if isinstance(place, str) or is_checkpoint(place):
            other = None if tokenizer is None else self.place(tokenizer, "tokenizer")
            return self.converter.from_checkpoint(Checkpoint(place, None if other == place else other, access), int8)
        folder = self.converter.folder_type.open(place)
        return self.converter.quantised(folder) if int8 and folder.config.precision != "int8" else folder

    def is_composite(self, name: ModelName) -> bool:
        """A model folder of that name in the working folder comes first."""
        return name in self.composites and not Path(name, CONFIG).is_file()

    def place(self, name: ModelName, what: str = "model") -> Path | str:
        """A folder, or a name on the Hub. A `Path` is never a bundled model's name or the Hub's."""
        name = self.default if name is None else name
        if isinstance(name, str) and (on_hub := hub_name(name)):
            return on_hub
        if self.is_composite(name):
            raise RasorError(f"{name} is two models that work together, and this needs one; name {self.default}")
        path = self.bundled / name if name in self.bundled_names() else Path(name).expanduser()
        if not name or not path.is_dir():
            choices = ", ".join([*self.bundled_names(), *self.composites])
            raise RasorError(
                f"there is no {what} {name}; give a model folder, a Hugging Face OWNER/NAME or one of: {choices}"
            )
        return path

    def portable(self, name: ModelName) -> ModelName:
        """A name that means the same in another process, which may have another working folder or installation."""
        if name is None or name in self.bundled_names() or self.is_composite(name):
            return name
        place = self.place(name)
        return f"hf:{place}" if isinstance(place, str) else place.resolve()

    def bundled_names(self) -> list[str]:
        return sorted(folder.name for folder in self.bundled.glob("*") if folder.is_dir())
