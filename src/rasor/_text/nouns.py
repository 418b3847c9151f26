"""German gives every noun a capital, so there a capital marks a name only in a word that has no article."""

import regex

_AFTER_AN_ARTICLE = regex.compile(
    r"""\b(?<!\bI\ )(?i:d(?:e[mnrs]|ie|as)|(?:dies|jed|welch|viel)e[mnrs]?|k?ein(?:e[mnrs]?)?
        |viel|[ai]m|vom|zu[mr]|beim)
        \s(?:\p{Ll}+e[mnrs]?\s)?  # an adjective
        (\p{Lu}\p{Ll}++)(?!-)  # but "der Acme-Vertrag" has a name""",
    regex.VERBOSE,
)


def german_nouns(text: str) -> set[str]:
    return set(_AFTER_AN_ARTICLE.findall(text))
