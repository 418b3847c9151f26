"""PowerPoint files: each slide's title, its shapes in reading order, and its notes."""

from rasor._errors import RasorError
from rasor._formats.archives import Archive, local_name
from rasor._formats.file import File, some_of
from rasor._formats.parts import Content, Part, Slide, holds_text
from rasor._formats.slides.slide import Deck


def read(file: File) -> Content:
    archive = Archive(file, "PPTX")
    main = archive.main_part()
    root, parts = archive.xml(main), {link.id: link.part for link in archive.links(main)}
    if local_name(root) != "presentation":
        raise archive.damaged("it holds no slides")
    slides: list[Part] = []
    hidden = []
    try:
        deck = Deck(archive, root.find("{*}sldSz"))
        for number, entry in enumerate(root.iterfind("{*}sldIdLst/*"), 1):
            part = parts[next(value for key, value in entry.items() if key.endswith("}id"))]
            slide = archive.xml(part)
            if slide.get("show") in ("0", "false"):
                hidden.append(str(number))
                continue
            slides.append(Slide(number, list(deck.parts(slide, part))))
    except RasorError:
        raise
    except (ValueError, LookupError, StopIteration) as error:
        raise archive.damaged("a slide is missing or garbled") from error
    if not holds_text(slides):
        raise RasorError(f"{file.name} has no text on the slides that it shows; save it as a PDF, and add --ocr")
    if hidden:
        file.warn(f"{file.name}: left out the hidden slides ({some_of(hidden)}); unhide them to have them read")
    return Content(slides)
