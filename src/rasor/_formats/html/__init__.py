"""What a browser would show of an HTML file."""

from collections.abc import Callable

from rasor._errors import RasorError
from rasor._formats.file import File
from rasor._formats.html.markup import decoded, parsed
from rasor._formats.html.styles import Rule, Styles
from rasor._formats.html.walk import Walk
from rasor._formats.parts import Content, Part, holds_text


def read(file: File, linked: Callable[[str], list[Rule]] | None = None) -> Content:
    parts = page_parts(file, linked)
    if not holds_text(parts):
        raise RasorError(f"{file.name} holds no text; if scripts draw the page, print it to PDF from a browser")
    return Content(parts)


def page_parts(file: File, linked: Callable[[str], list[Rule]] | None = None, is_chapter: bool = False) -> list[Part]:
    """`linked` gives the rules of a style sheet by its address."""
    root = parsed(decoded(file), file.name, is_xml=is_chapter or file.name.lower().endswith(".xhtml"))
    styles = Styles(root, linked)
    if styles.is_partial:
        file.warn(f"{file.name} has too many style rules to follow, so hidden text may be read")
    return Walk(root, styles, file.name, reads_title=not is_chapter).parts()
