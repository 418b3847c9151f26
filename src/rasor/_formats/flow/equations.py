"""Equations in Word's markup and in MathML, written on one line: 2 1/3, x², √(a+b)."""

import re
from collections.abc import Iterable

from rasor._formats.archives import Element, local_name

_RAISED = str.maketrans("0123456789+-−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻ⁿ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ONE_TERM = re.compile(r"[\w.,′∞%°]*|\([^()]*\)")
_ONE_FACTOR = re.compile(r"[\d.,]+|\w+|\([^()]*\)")
_NUMBER_AND_LETTER = re.compile(r"[0-9][^\W\d⁰¹²³⁴-⁹]")
_SPACING = str.maketrans("", "", "\u2061\u2063\u200b") | {0x2062: " ", 0x2064: " "}
_UNREAD = {"del", "moveFrom", "annotation", "annotation-xml", "mphantom", "none", "mprescripts"}


def omml(element: Element) -> str:
    name = local_name(element)

    def part(child: str) -> str:
        return _row(map(omml, element.iterchildren(f"{{*}}{child}")))

    def setting(child: str, default: str) -> str:
        found = element.find(f"{{*}}{name}Pr/{{*}}{child}")
        return default if found is None else next(iter(found.attrib.values()), "")

    match name:
        case "t":
            return element.text or ""
        case "f" if setting("type", "") == "noBar":
            return f"{part('num')}; {part('den')}"
        case "f":
            return _fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return f" {_scripts('', part('sub'), part('sup'))}{part('e')}"
        case "limLow":
            return _scripts(part("e"), part("lim"), "")
        case "limUpp":
            return _scripts(part("e"), "", part("lim"))
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary":
            return f"{_scripts(setting('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "func":
            return f"{part('fName')} {part('e')}"
        case "d":
            inner = setting("sepChr", "|").join(map(omml, element.iterchildren("{*}e")))
            return f"{setting('begChr', '(')}{inner}{setting('endChr', ')')}"
        case "mr":
            return ", ".join(map(omml, element.iterchildren("{*}e")))
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(filter(None, map(omml, element)))
    if name in _UNREAD or name.endswith("Pr"):
        return ""
    # The runs of one number are joined as they are. Anything else keeps its distance.
    stretches, was_run = [""], True
    for child in element:
        is_run = local_name(child) in ("r", "t", "ins", "del") or local_name(child).endswith("Pr")
        if is_run and was_run:
            stretches[-1] += omml(child)
        else:
            stretches.append(omml(child))
        was_run = is_run
    return _row(stretches)


def mathml(element: Element) -> str:
    name = local_name(element)
    if name in _UNREAD or not name:
        return ""
    if name in ("mi", "mn", "mo", "mtext", "ms"):
        text = "".join(element.itertext()).translate(_SPACING)
        return f" {text.strip()} " if name == "mtext" or (name == "mi" and len(text) > 2) else text.strip()
    children = [mathml(child) for child in element]
    first, second, third = (text.strip() for text in [*children, "", "", ""][:3])
    match name:
        case "mfrac":
            return _fraction(first, second)
        case "msup" | "mover":
            return _scripts(first, "", second)
        case "msub" | "munder" | "msubsup" | "munderover" | "mmultiscripts" if len(children) <= 3:
            return _scripts(first, second, third)
        case "msqrt":
            return _root(_row(children), "")
        case "mroot":
            return _root(first, second)
        case "mfenced":
            return f"{element.get('open', '(')}{', '.join(children)}{element.get('close', ')')}"
        case "mtr" | "mlabeledtr" | "mmultiscripts":
            return " ".join(filter(None, children))
        case "mtable":
            return "; ".join(children)
        case "mspace":
            return " "
    return re.sub("  +", " ", _row(children))


def _row(pieces: Iterable[str]) -> str:
    """Side by side, with a space where a fraction or a number would take in its neighbour."""
    row: list[str] = []
    for piece in filter(None, pieces):
        last = row[-1] if row else " "
        would_fuse = "/" in piece or "/" in last or "_" in last or (last[-1].isdigit() and piece[0].isdigit())
        row += [" ", piece] if would_fuse and last[-1].isalnum() and piece[0].isalnum() else [piece]
    return "".join(row)


def _grouped(text: str, alone: re.Pattern[str] = _ONE_TERM) -> str:
    text = text.strip()
    return text if alone.fullmatch(text) else f"({text})"


def _fraction(above: str, below: str) -> str:
    below = f"({below.strip()})" if _NUMBER_AND_LETTER.search(below) else _grouped(below, _ONE_FACTOR)
    return f"{_grouped(above)}/{below}"


def _scripts(base: str, below: str, above: str) -> str:
    base, below, above = _grouped(base) if "/" in base else base.strip(), below.strip(), above.strip()
    if below:
        base += below.translate(_LOWERED) if below.isascii() and below.isdigit() else f"_{_grouped(below)}"
    if re.fullmatch(r"[-−+]?(?:[0-9]+|n)|[′″°∘*¯^~→˙]*", above):
        return base + above.translate(_RAISED).replace("∘", "°")
    return f"{base}^({above})"


def _root(inner: str, degree: str) -> str:
    index = f" {_scripts('', '', degree)}" if degree.strip() else ""
    return f"{index}√{_grouped(inner)}"
