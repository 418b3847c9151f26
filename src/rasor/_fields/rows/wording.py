"""What headings, questions and the labels of sums mean, in English, German, French, Spanish, Italian, Dutch and
Portuguese. The patterns are for words without letter case and accents."""

from functools import lru_cache

import regex

from rasor._fields.rows.figures import CURRENCY
from rasor._values.languages import folded

_TAX = r"vat|tax(?:es?)?|[cis]?gst|[hpq]st|mwst|ust|\w*steuer\w*|tva|iva|btw|impuestos?|impost[aeo]s?|igic|icms|ipi"
_NUMBER = r"no|nr|n|num|number|nummer|numero|id|code|#"
_THING = r"items?|art|arti[ck]\w+|produ[ckt]\w+|prodott[oi]|part|artigos?|material"
_NET = regex.compile(
    rf"\b(?:(?:ex|ex[ck]l\w*|before|without|w o|ohne|zzgl|hors|sin|sem|s|senza|zonder|escl\w*) (?:{_TAX})"
    rf"|(?:{_TAX}) (?:escl|excl)\w*|ht|net|nett?o|ex[ck]l|liquido)\b|netto"
)
_GROSS = regex.compile(
    rf"\b(?:(?:inc|in[ck]l\w*|with|mit|con|com|c|met) (?:{_TAX})|(?:{_TAX}) incl\w*|ttc|gross|brut|brutt?o|lordo"
    r"|in[ck]l|ivato)\b|brutto"
)
# The first that fits counts, so "Tax amount" is a tax, and "Total price" is an amount.
_ROLES = {
    "position": rf"^(?:pos\w*|(?:(?:s|sl|sr|lfd|line) )?(?:{_NUMBER})(?<!code|id)|line|ligne|linea|riga|regel)$",
    "code": rf"(?:{_THING}) ?(?:{_NUMBER})|sku|ean|gtin|hsn|sac|cod|codes?|codigo|codice|ref"
    r"|refer[ei]\w+|rif|\w+nummer",
    "tax rate": rf"(?:{_TAX}) ?(?:%|rate|satz|tarief|percent\w*)|(?:%|taux|tipo|taxa)(?: de)? (?:{_TAX})"
    r"|steuersatz|aliq\w*",
    "tax": _TAX,
    "discount": r"disc|discounts?|rabatt?|nachlass|remise|rem|descuento|dto|dcto|sconto|sc|korting|desconto",
    "balance": r"balance|saldo|solde|\w*kontostand",
    "debit": r"debits?|withdraw\w+|(?:paid|money) out|soll|belastung\w*|ausgang|debe|cargos?|dare|uscite|addebit\w+"
    r"|af|debet|debitos?",
    "credit": r"credits?|deposits|(?:paid|money) in|haben|gutschrift\w*|eingang|haber|abonos?|avere|entrate"
    r"|accredit\w+|bij|creditos?",
    "date": r"dates?|\w*datum|fecha|data|day|\w+stag|valuta|when|wann|quand|cuando|quando|wanneer|echeance|scadenza"
    r"|vencimi?ento",
    "price": r"unit (?:price|cost|amount|rate|value)|per (?:unit|item|stuk|eenheid)|each|unitai?r\w+|p ?u|u price|ep"
    r"|(?:p|pr|prix|precio|prezzo|preco|valor|vl|v) unit?|einzel\w*|stuc?ks?pr\w+|eenheidsprijs|stundensatz",
    "quantity": r"qty|quanti[td]\w+|qte|q ?ta|qtde?|quant|cant|cantidad|\w*menge|anz|\w*anzahl|aantal"
    r"|hoeveel\w*|how many"
    r"|wie viele|cuant[oa]s|quanti|quant[oa]s",
    "amount": r"amount|amt|\w*tota+l[ei]?|sum|ext|extended|extension|value|gesamt\w*|\w*betrag|\w*summe|gp"
    r"|\w*wert|montant|importe?|importo|monto|imponibile|\w*bedrag|valore?|montante|how much|wie viel|combien",
    "price ": r"prices?|rate|costs?|fees?|charges?|\w*preis|entgelt|kosten|prix|tarie?f\w*|precio|prezzo"
    r"|\w*prijs|preco",
    "quantity ": r"units|hours|hrs|days|count|pcs|stuck|stk|stunden|std|heures|nombre$|nb"
    r"|horas|uds|unidades|ore|uren|stuks",
    "unit": r"unit|uom|u ?m|\w*einheit|einh|me|unite|unidad|unita|eenheid|unidade|un",
    "party": r"who|whom|wer|qui|quien|chi|quem|payee|payer|benefici\w+|counterparty|merchant|\w*empfanger|auftraggeber"
    r"|tegenpartij|naam|ordenante|favorecido",
    "description": rf"{_THING}|desc|descri\w+|details?|particulars|services?|goods|name|title|activity|narrative|memo"
    r"|bought|sold|transactions?|\w*beschreibung|\w*bezeichnung|leistung\w*|\w*text|verwendungszweck|vorgang"
    r"|designa\w+|libelle|prestations?|concepto|detalle|servi[cz]i?o|causale|\w*schrijving"
    r"|dienst\w*|historico|discrimina\w+",
}
_PATTERNS = [(role.strip(), regex.compile(rf"(?<!\w)(?:{words})(?!\w)")) for role, words in _ROLES.items()]

_TOTAL = (
    r"(?:sub|sous|grand|eind)?t[o0]ta+l(?:[ei]|e?s)?|ttl|gesamt\w*|(?:zwischen|seiten)?summe|warenwert|imponib\w+"
    r"|(?:rechnungs|end|netto|brutto|zahl)(?:summe|betrag)|(?:factuur|totaal|eind)bedrag|\w*kontostand"
)
_ALONE_A_TOTAL = r"sum|suma|somme|soma|tributavel|taxable|balance|\w*saldo\w*|solde|net|nett?o|gross|brutto|ht|ttc"
_CARRIED = r"forward|fwd|[bc] f|ubertrag|vortrag|a reporter|suma y sigue|riport\w+|a transportar|te brengen"
_PAID = (
    r"paid|payments?|payable|due|pay|cash|change|tendered|bezahlt|zahlen|bar|payer|pag[ao]\w*|beta+l\w+|rounding"
    r"|afronding|redondeo|arrondi|rundung"
)
_FILLER = (
    r"sub|sous|grand|amount|invoice|order|page|items?|qty|to|of|the|for|this|on|at|in|sales|carried|brought|opening"
    r"|closing|new|previous|in[ck]l?\w*|ex[ck]?l?\w*|zzgl|zu|von|auf|a|de|da|te|montant|importe?|importo|base|factur\w+"
    r"|fattura|betrag|bedrag|eur|usd|gbp|chf|rp|rs|rm|%|[0-9]\w*|\w"
)
_OF_A_SUM = "|".join([_CARRIED, _TOTAL, _ALONE_A_TOTAL, _TAX, _PAID])
_IS_TOTAL, _IS_ALONE_A_TOTAL, _IS_CARRIED, _IS_OF_A_SUM, _IS_FILLER = (
    regex.compile(rf"(?<!\w)(?:{words})(?!\w)") for words in (_TOTAL, _ALONE_A_TOTAL, _CARRIED, _OF_A_SUM, _FILLER)
)
_SIGN, _DOTS, _WORDS = map(regex.compile, (CURRENCY, r"(?<=\b\p{L})\.(?=\p{L}\b)", r"[^\W_º]+|[%#]"))
_COMMON = regex.compile(r"what|which|who|how|the|was|were|are|for|this|that|does|line|row|each|ist|der|die|das|est|les")


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """With "V.A.T." as "vat"."""
    return " ".join(_WORDS.findall(_DOTS.sub("", folded(text[:200]))))


def stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:6] for word in plain(text).split() if len(word) > 2 and not _COMMON.fullmatch(word)}


@lru_cache(maxsize=4096)
def role_of(heading: str) -> str | None:
    """What a column with this heading or question holds."""
    words = " ".join(_GROSS.sub(" ", _NET.sub(" ", plain(heading))).split())
    role = next((role for role, pattern in _PATTERNS if pattern.search(words)), None)
    return role or ("amount" if basis_of(heading) or _SIGN.fullmatch(heading) else None)


def basis_of(heading: str) -> str | None:
    return "net" if _NET.search(plain(heading)) else "gross" if _GROSS.search(plain(heading)) else None


def is_carried(label: str) -> bool:
    return bool(_IS_CARRIED.search(plain(label)))


def mentions_a_sum(label: str) -> bool:
    """An item may too, as "Tax advice" does."""
    return bool(_IS_OF_A_SUM.search(plain(label)))


def names_a_sum(label: str) -> bool:
    """Whether it says nothing else."""
    return mentions_a_sum(label) and not _IS_FILLER.sub("", _IS_OF_A_SUM.sub("", plain(label))).strip()


def mentions_a_total(label: str) -> bool:
    return bool(_IS_TOTAL.search(plain(label)) or (_IS_ALONE_A_TOTAL.search(plain(label)) and names_a_sum(label)))
