"""What is filled in on a web page's form, and what each field is called."""

from selectolax.lexbor import LexborNode

from rasor._formats.flow.lines import Line
from rasor._formats.html.markup import brief_text, words_of
from rasor._formats.parts import LONGEST_LABEL, TICKED, UNTICKED

CONTROLS = ("input", "select", "textarea")

_NO_FIELD = {"hidden", "password", "submit", "reset", "button", "image", "file"}
_FARTHEST_LEGEND = 6  # elements above a radio button


class Forms:
    def __init__(self, root: LexborNode) -> None:
        controls = root.css(", ".join(CONTROLS))
        self._labels = _labels(root, controls) if controls else {}
        groups: dict[str | None, list[LexborNode]] = {}
        for control in controls:
            if _kind(control) == "radio":
                groups.setdefault(control.attributes.get("name"), []).append(control)
        # A group of radio buttons is one field, like a menu: of its labels, only the chosen one is read.
        self._shown: dict[int, bool] = {}
        self.unread: set[int] = set()
        for name, group in groups.items():
            if name and all(button.mem_id in self._labels for button in group):
                chosen = next((button for button in group[::-1] if "checked" in button.attributes), group[0])
                self._shown |= {button.mem_id: button is chosen for button in group}
                self.unread |= {self._labels[button.mem_id].mem_id for button in group}

    def add(self, control: LexborNode, line: Line) -> None:
        kind, attributes = _kind(control), control.attributes
        label = self._labels.get(control.mem_id)
        name = _own_words(label) if label else attributes.get("aria-label") or attributes.get("title") or ""
        if control.mem_id in self._shown:
            if self._shown[control.mem_id]:
                line.control(name if "checked" in attributes else "", _legend(control))
        elif kind in ("checkbox", "radio"):
            line.add(f" {TICKED if 'checked' in attributes else UNTICKED} ")
        elif kind not in _NO_FIELD:
            line.control(_value(control), name or attributes.get("placeholder") or "")


def _kind(control: LexborNode) -> str:
    return (control.attributes.get("type") or "").lower()


def _labels(root: LexborNode, controls: list[LexborNode]) -> dict[int, LexborNode]:
    """A label names its control, holds it, or else comes just before it."""
    by_id = {control.id: control for control in controls if control.id}
    labels: dict[int, LexborNode] = {}
    loose = None
    for node in root.css(", ".join(["label", *CONTROLS])):
        if node.tag != "label":
            if loose is not None and (_kind(node) not in ("radio", "checkbox") or node.parent == loose):
                labels.setdefault(node.mem_id, loose)
            loose = None
        elif (target := node.attributes.get("for")) in by_id:
            labels[by_id[target].mem_id], loose = node, None
        else:
            loose = node
    return labels


def _own_words(label: LexborNode) -> str:
    texts = (each.text() for each in label.iter(include_text=True) if each.tag not in CONTROLS)
    return " ".join("".join(texts).split())[:LONGEST_LABEL]


def _legend(button: LexborNode) -> str:
    node = button.parent
    for _ in range(_FARTHEST_LEGEND):
        if node is None:
            break
        if node.tag == "fieldset":
            first = next(node.iter(), None)
            return (
                " ".join(brief_text(first).split())[:LONGEST_LABEL]
                if first is not None and first.tag == "legend"
                else ""
            )
        node = node.parent
    return ""


def _value(control: LexborNode) -> str:
    if control.tag == "textarea":
        return control.text()
    if control.tag == "input":
        return control.attributes.get("value") or ""
    options = control.css("option")
    chosen = [option for option in options if "selected" in option.attributes]
    if "multiple" not in control.attributes:
        chosen = chosen[-1:] or options[:1]
    prompts = (
        option.attributes.get("value", "?") in ("", None) or "disabled" in option.attributes for option in chosen
    )
    return ", ".join(words_of(option) for option, is_prompt in zip(chosen, prompts, strict=True) if not is_prompt)
