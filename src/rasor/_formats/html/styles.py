"""The few CSS properties that change what a page says, as they hold on a wide screen."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborNode, SelectolaxError

_HIDING = ("display", "visibility", "mso-hide", "clip", "clip-path")
_PAINTING = {"color", "background-color", "background-image", "text-shadow", "-webkit-background-clip", "opacity"}
_PAINTING |= {"font", "font-size", "position", "left", "text-indent", "margin-left", "margin-top", "animation"}
_PROPERTIES = {*_HIDING, "vertical-align", "position", "top", "font-weight", "font-family", "white-space"}
_PROPERTIES |= {"list-style-type", "list-style", "text-decoration", "text-decoration-line", "float", "background"}
_PROPERTIES |= _PAINTING
_MENTIONS = re.compile("|".join(rf"(?<![\w-]){name}\s*:" for name in _PROPERTIES), re.IGNORECASE)
_MOST_MATCHING = 5 * 10**7  # elements times rules that have to be tried on each
_DEEPEST_MEDIA = 4

_SIMPLE = re.compile(r"([a-zA-Z][\w-]*)?([.#][\w-]+)?")
_NAME = re.compile(r"[.#][\w-]+")
_PASSING = re.compile(r"::|:(?:hover|focus|active|visited|target|before|after|first-l)")
_OTHER_MEDIA = re.compile(r"print|speech|max-|not\b|amzn|prefers", re.IGNORECASE)

_ONLY_FONTS = re.compile(r"//fonts\.")
_DRAWN_BEHIND = re.compile(r":(?:before|after)\b")

Declarations = tuple[tuple[str, str, bool], ...]  # property, value, and whether it is !important
Attributes = Mapping[str, str | None]


class Rule(NamedTuple):
    selector: str
    declarations: Declarations


UNKNOWN = Rule("", ())  # stands for rules that cannot be followed


class _Ranked(NamedTuple):
    rank: tuple[int, ...]
    declarations: Declarations


class Styles:
    def __init__(self, root: LexborNode, linked: Callable[[str], list[Rule]] | None) -> None:
        self._by_name: dict[str, dict[str, tuple[tuple[int, ...], str]]] = defaultdict(dict)
        self._by_node: dict[int, dict[str, tuple[tuple[int, ...], str]]] = defaultdict(dict)
        others, painting = [], []
        rules = list(_page_rules(root, linked))
        # A style sheet that is elsewhere, or a shape that one draws, may put any colour behind any text.
        self.knows_colours = UNKNOWN not in rules
        is_animated = any(name == "animation" for rule in rules for name, _, _ in rule.declarations)
        self.is_still = not is_animated and root.css_first("script") is None
        for order, (selector, declarations) in enumerate(rule for rule in rules if rule != UNKNOWN):
            ranked = _Ranked((*_specificity(selector), order), declarations)
            if simple := _SIMPLE.fullmatch(selector):
                _declare(self._by_name[(simple[1] or "").lower() + (simple[2] or "")], ranked)
            elif any(name in (*_HIDING, "vertical-align", "text-decoration") for name, _, _ in declarations):
                others.append((selector, ranked))
            elif any(name in _PAINTING for name, _, _ in declarations):
                painting.append((selector, ranked))
        self.is_partial = not self._match(root, others)
        self.knows_colours = self.knows_colours and not self.is_partial and self._match(root, painting)

    def of(self, node: LexborNode, tag: str, attributes: Attributes) -> dict[str, str]:
        """What the style sheets and its own `style` set for an element. Nothing here is inherited."""
        won: dict[str, tuple[tuple[int, ...], str]] = {}
        if self._by_name or self._by_node:
            names = _names(attributes)
            found = [self._by_name.get(name) for name in (tag, *names, *(tag + name for name in names))]
            for declared in filter(None, [*found, self._by_node.get(node.mem_id)]):
                won |= {name: max(value, won.get(name, value)) for name, value in declared.items()}
        if own := attributes.get("style"):
            _declare(won, _Ranked((2**30,), _inline(own)))
        return {name: value for name, (_, value) in won.items()}

    def _match(self, root: LexborNode, rules: list[tuple[str, _Ranked]]) -> bool:
        """False if there are too many. Most of a site's rules name a class that the page lacks, and are not tried."""
        if not rules:
            return True
        elements = root.css("*")
        present = {name for element in elements for name in _names(element.attributes)}
        rules = [rule for rule in rules if present.issuperset(_NAME.findall(re.split(r"[(\[\\]", rule[0] + "(")[0]))]
        if len(rules) * len(elements) > _MOST_MATCHING:
            return False
        for selector, ranked in rules:
            with suppress(SelectolaxError):  # a browser too passes over a selector that it does not know
                for node in root.css(selector):
                    _declare(self._by_node[node.mem_id], ranked)
        return True


def sheet_rules(sheet: str) -> list[Rule]:
    if not _MENTIONS.search(sheet) and "@import" not in sheet:
        return []
    return list(_rules(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True), 0))


def _page_rules(root: LexborNode, linked: Callable[[str], list[Rule]] | None) -> Iterator[Rule]:
    for node in root.css("style, link[rel~=stylesheet]"):
        is_unused = node.parent is not None and node.parent.tag == "noscript"
        if is_unused or not _is_for_screens(node.attributes.get("media") or ""):
            continue
        if node.tag == "style":
            yield from sheet_rules(node.text())
        elif not _ONLY_FONTS.search(address := node.attributes.get("href") or ""):
            yield from linked(address) if linked else [UNKNOWN]


def _rules(rules: list[Any], depth: int) -> Iterator[Rule]:
    for rule in rules:
        with suppress(RecursionError):  # brackets within brackets, without end
            if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
                selectors = re.split(r",(?![^(),]*\))", tinycss2.serialize(rule.prelude))
                yield from (Rule(each.strip(), declarations) for each in selectors if not _PASSING.search(each))
                names = {name.partition("-")[0] for name, _, _ in declarations}
                is_shape = {"position", "background"} <= names
                yield from [UNKNOWN] * (is_shape and any(map(_DRAWN_BEHIND.search, selectors)))
            if rule.type == "at-rule" and rule.lower_at_keyword == "import":
                yield from [UNKNOWN] * (not _ONLY_FONTS.search(tinycss2.serialize(rule.prelude)))
            is_group = rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer") and rule.content
            if is_group and depth < _DEEPEST_MEDIA and _is_for_screens(tinycss2.serialize(rule.prelude)):
                yield from _rules(tinycss2.parse_rule_list(rule.content, True, True), depth + 1)


def _is_for_screens(media: str) -> bool:
    return any(not _OTHER_MEDIA.search(query) for query in media.split(","))


def _declarations(content: Any) -> Declarations:
    return tuple(
        (*_spelt_out(each.lower_name, tinycss2.serialize(each.value).strip().lower()), each.important)
        for each in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True)
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    )


def _spelt_out(name: str, value: str) -> tuple[str, str]:
    if name == "background":
        return "background-image" if "url(" in value or "gradient(" in value else "background-color", value
    return "text-decoration" if name == "text-decoration-line" else name, value


@lru_cache(maxsize=4096)
def _inline(style: str) -> Declarations:
    with suppress(RecursionError):
        return _declarations(style) if _MENTIONS.search(style) else ()
    return ()


def _declare(won: dict[str, tuple[tuple[int, ...], str]], ranked: _Ranked) -> None:
    for name, value, is_important in ranked.declarations:
        rank = (is_important, *ranked.rank)
        if name not in won or rank >= won[name][0]:
            won[name] = rank, value


def _specificity(selector: str) -> tuple[int, int, int]:
    classes = len(re.findall(r"[.\[]|:(?!not)", selector))
    return selector.count("#"), classes, len(re.findall(r"(?:^|[\s>+~])[a-zA-Z]", selector))


def _names(attributes: Attributes) -> list[str]:
    names = [f".{name}" for name in (attributes.get("class") or "").split()]
    return [*names, f"#{attributes['id']}"] if attributes.get("id") else names
