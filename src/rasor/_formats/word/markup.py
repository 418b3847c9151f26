"""Finding things in Word's XML."""

from collections.abc import Iterator

from rasor._formats.archives import Element, local_name, whole_number

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
VALUE = f"{W}val"

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sdtEndPr", "tblPr", "tblGrid", "trPr", "tcPr", "sectPr", "rt"}


def child(element: Element | None, *names: str) -> Element | None:
    """Down a path of names."""
    for name in names:
        if element is not None:
            element = next(element.iterchildren(W + name), None)
    return element


def value(element: Element | None, *names: str) -> str | None:
    found = child(element, *names)
    return None if found is None else found.get(VALUE)


def number(element: Element | None, *names: str, default: int = 0) -> int:
    return whole_number(value(element, *names), default)


def is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get(VALUE) not in ("0", "false", "off")


def shown(element: Element) -> Iterator[tuple[str, Element]]:
    """The children that may hold something to see, with their names."""
    for each in element.iterchildren("*"):
        name = local_name(each)
        if name == "AlternateContent":  # the same thing for new programs and for old ones
            choices = list(each.iterchildren("*"))
            with_text = (choice for choice in choices if next(choice.iter("{*}t", "{*}relIds"), None) is not None)
            for choice in [*with_text, *choices[-1:]][:1]:
                yield from shown(choice)
        elif name not in _UNSEEN:
            yield name, each


def outermost(element: Element, *names: str) -> Iterator[tuple[str, Element]]:
    """Those of these names, whatever content controls, insertions or drawings they are wrapped in."""
    for name, each in shown(element):
        if name in names:
            yield name, each
        else:
            yield from outermost(each, *names)
