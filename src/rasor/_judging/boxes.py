"""Tick boxes put into words, since a language model makes little of the signs."""

import re

_TICKED = r"[☒☑✅✔✓⊠◉]|\[[xX✓✔]\]"
_EMPTY = r"[☐□❏❑◻○]|\[[ _]?\]"
BOX = re.compile(rf"(?P<ticked>{_TICKED})|{_EMPTY}")
BLANK = "(left blank)"
ANSWERS = {"yes", "no", "y", "n", "n/a", "true", "false"}
_LABEL = re.compile(r"(.*[:?]|.*?(?=\b(?:yes|no)\W*$)|)(.*)", re.IGNORECASE | re.DOTALL)


def in_words(line: str) -> str:
    """ "Pets: ☐ Yes ☒ No" becomes "Pets: No", and "☒ gas ☐ oil" becomes "gas: yes, oil: no"."""
    if not (boxes := list(BOX.finditer(line))):
        return line
    pieces = [piece.strip(" ,;/|.") for piece in BOX.sub("\0", line).split("\0")]
    if pieces[-1]:
        label, *options = pieces
    else:  # each box follows its option
        [(label, first), *_] = _LABEL.findall(pieces[0])
        options = [first.strip(), *pieces[1:-1]]
    ticks = [bool(box["ticked"]) for box in boxes]
    label = label.strip() + ":" * bool(label.strip() and label.strip()[-1] not in ":?")
    if len(ticks) > 1 and not any(ticks):
        said = BLANK
    elif all(option.lower() in ANSWERS for option in options):
        said = ", ".join(option for option, ticked in zip(options, ticks, strict=True) if ticked) or BLANK
    else:
        pairs = zip(options, ticks, strict=True)
        said = ", ".join(f"{option}: " * bool(option) + ("yes" if ticked else "no") for option, ticked in pairs)
    return f"{label} {said}".strip()
