"""An RTF file as Word shows it, with tracked changes accepted and hidden text left out."""

from rasor._formats.file import File
from rasor._formats.parts import Content, Part, content_of
from rasor._formats.rtf.groups import parsed
from rasor._formats.rtf.settings import Settings
from rasor._formats.rtf.story import Shared, Story


def read(file: File) -> Content:
    """The body with its notes, and then the headers and footers."""
    return content_of(file, *rtf_parts(file))


def rtf_parts(file: File) -> tuple[list[Part], list[list[Part]]]:
    root = parsed(file)
    shared = Shared(Settings(root))
    body = Story(shared).parts(root)
    if shared.has_objects:
        file.warn_of_objects()
    return body, shared.margins
