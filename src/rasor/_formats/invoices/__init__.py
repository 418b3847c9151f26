"""Electronic invoices in UBL or CII, as Peppol, XRechnung, Factur-X and ZUGFeRD use them."""

import re
from contextlib import suppress

from lxml import etree

from rasor._errors import RasorError
from rasor._formats import text
from rasor._formats.archives import LARGEST_XML, Element, local_name
from rasor._formats.file import File
from rasor._formats.invoices.invoice import Invoice
from rasor._formats.parts import Content, Verbatim

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_UBL = "{urn:oasis:names:specification:ubl:schema:xsd:%s-2}%s"
_ROOTS = (
    *(_UBL % (name, name) for name in ("Invoice", "CreditNote")),
    "{*}CrossIndustryInvoice",
    "{*}CrossIndustryDocument",
)


def read(file: File) -> Content | Verbatim:
    """Other XML that only names their namespaces, such as a schema, is read as text."""
    return invoice_in(file) or text.read(file)


def invoice_in(file: File) -> Content | None:
    root = _parsed(file)
    is_wrapped = local_name(root) == "StandardBusinessDocument"  # as Peppol delivers it
    found = root.iterchildren(*_ROOTS) if is_wrapped else (each for each in root.iter(*_ROOTS) if each is root)
    return next((Content(Invoice(each).parts()) for each in found), None)


def _parsed(file: File) -> Element:
    if len(file.content) > LARGEST_XML:
        raise RasorError(f"{file.name} is larger than {LARGEST_XML // 2**20} MiB; take its attachments out")
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True, huge_tree=True
    )
    with suppress(etree.XMLSyntaxError):
        return etree.fromstring(file.content.lstrip(), parser)
    # An editor may have saved it in another encoding than it declares.
    try:
        return etree.fromstring(_DECLARATION.sub("", file.text()), parser)
    except etree.XMLSyntaxError as error:
        raise RasorError(
            f"{file.name} is an invoice whose XML is damaged in line {error.lineno}; get it again"
        ) from error
