"""The words by which a label is known, where no colon or bold type shows it."""

import re

_MOST_WORDS = 5
_USUAL = re.compile(
    r"""[#№]|\bn[°º]|\b(?:name|surname|date|birth|age|sex|gender|nationality|spouse|address|street|city|town|state
    |country|zip|postcode|code|phone|telephone|tel|mobile|fax|e-?mail|contact|title|position|department|manager|company
    |employer|employee|client|customer|supplier|vendor|tenant|landlord|owner|author|project|subject|location|status
    |version|type|period|number|no|id|ref|reference|invoice|order|account|terms?|due|rent|deposit|salary|signature
    |amount|betrag|montant|importe|importo|bedrag|valor
    |iban|bic|nr|\w*(?:nummer|datum)|kunde|rechnung|anschrift|naam|klant|factuur|adres(?:se)?
    |nom|numéro|référence|facture|commande|échéance|nombre|n[uú]mero|fecha|factura|pedido|vencim\w+|dirección
    |nome|data|fatt?ura|ordine|scadenza|indirizzo|endereço|cliente)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ADDRESSEE = re.compile(
    r"(?:(?:bill|ship|sold|deliver|invoice|remit|send|pay)\w* (?:\w+ )?(?:to|from|address)|\w{4,}(?:adresse?|anschrift)"
    r"|(?:adresse|dirección|indirizzo|endereço) d[ei] \w+|(?:factur|livr|envi)\w+ [aà]) ?:?",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"tota+l|summe|gesamt|\b(?:tax|vat|gst|discount|shipping|balance|due|paid|mwst|ust|tva|iva|btw)\b", re.IGNORECASE
)


def could_be_label(text: str) -> bool:
    return text.lstrip("# ")[:1].isalpha() and text.count(" ") < _MOST_WORDS and ": " not in text


def is_usual_label(text: str) -> bool:
    """ "Order 1042" is none: it holds its value already."""
    if not could_be_label(text):
        return False
    return text.endswith(":") or (bool(_USUAL.search(text)) and sum(map(str.isdigit, text)) < 3)


def are_labels(texts: list[str]) -> bool:
    """Set alike, they vouch for each other: a few usual ones are enough."""
    return all(map(could_be_label, texts)) and 5 * sum(map(is_usual_label, texts)) >= len(texts) > 2


def names_an_addressee(text: str) -> bool:
    return bool(_ADDRESSEE.fullmatch(text))


def names_a_total(text: str) -> bool:
    return bool(_TOTAL.search(text))
