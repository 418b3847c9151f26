"""What an electronic invoice's elements are called, with their paths in UBL and in CII. The terms are EN 16931's.

A path has no namespaces. Of paths with a bar between them, the first that finds something counts.
"""

from typing import NamedTuple


class Term(NamedTuple):
    label: str  # "{}" stands for the first word of its group's, or alone for all of it
    ubl: str
    cii: str
    parts: tuple["Term", ...] = ()  # with these it is a group, and their paths start from it


_TRADE = "SupplyChainTradeTransaction/ApplicableHeaderTrade"
_AGREED, _DELIVERED, _SETTLED = (_TRADE + name for name in ("Agreement", "Delivery", "Settlement"))
_SUMS, _MEANS = f"{_SETTLED}/SpecifiedTradeSettlementHeaderMonetarySummation", "SpecifiedTradeSettlementPaymentMeans"
_OWN = "[not(@currencyID != $currency)]"  # the tax may be given in a second currency too
_TERMS = f"{_SETTLED}/SpecifiedTradePaymentTerms"

KIND = Term("Document type", "InvoiceTypeCode|CreditNoteTypeCode", "ExchangedDocument/TypeCode")
CURRENCY = Term("Currency", "DocumentCurrencyCode", f"{_SETTLED}/InvoiceCurrencyCode")


_PARTY = (
    Term("{}", "PartyLegalEntity/RegistrationName|PartyName/Name", "Name"),
    Term("{} trading name", "PartyName/Name", "SpecifiedLegalOrganization/TradingBusinessName"),
    Term("{} address", "PostalAddress", "PostalTradeAddress"),
    Term(
        "{} VAT number", "PartyTaxScheme[TaxScheme/ID='VAT']/CompanyID", "SpecifiedTaxRegistration/ID[@schemeID='VA']"
    ),
    Term("{} tax number", "PartyTaxScheme/CompanyID", "SpecifiedTaxRegistration/ID"),
    Term("{} company registration", "PartyLegalEntity/CompanyID", "SpecifiedLegalOrganization/ID"),
    Term("{} ID", "PartyIdentification/ID", "ID|GlobalID"),
    Term("{} contact person", "Contact/Name", "DefinedTradeContact/PersonName"),
    Term("{} phone", "Contact/Telephone", "DefinedTradeContact/TelephoneUniversalCommunication/CompleteNumber"),
    Term("{} email", "Contact/ElectronicMail", "DefinedTradeContact/EmailURIUniversalCommunication/URIID"),
    Term("{} electronic address", "EndpointID", "URIUniversalCommunication/URIID"),
)

HEAD = (
    Term("Invoice number", "ID", "ExchangedDocument/ID"),
    Term("Invoice date", "IssueDate", "ExchangedDocument/IssueDateTime/*"),
    Term("Due date", "DueDate|PaymentMeans/PaymentDueDate", f"{_TERMS}/DueDateDateTime/*"),
    CURRENCY,
    Term("Supplier (seller)", "AccountingSupplierParty/Party", f"{_AGREED}/SellerTradeParty", _PARTY),
    Term("Customer (buyer)", "AccountingCustomerParty/Party", f"{_AGREED}/BuyerTradeParty", _PARTY),
    Term("Payee", "PayeeParty", f"{_SETTLED}/PayeeTradeParty", _PARTY),
    Term("Purchase order", "OrderReference/ID", f"{_AGREED}/BuyerOrderReferencedDocument/IssuerAssignedID"),
    Term("Buyer reference", "BuyerReference", f"{_AGREED}/BuyerReference"),
    Term("Contract", "ContractDocumentReference/ID", f"{_AGREED}/ContractReferencedDocument/IssuerAssignedID"),
    Term("Refers to", "BillingReference/*/ID", f"{_SETTLED}/InvoiceReferencedDocument/IssuerAssignedID"),
    Term("Billing period start", "InvoicePeriod/StartDate", f"{_SETTLED}/BillingSpecifiedPeriod/StartDateTime/*"),
    Term("Billing period end", "InvoicePeriod/EndDate", f"{_SETTLED}/BillingSpecifiedPeriod/EndDateTime/*"),
    Term("Delivery date", "Delivery/ActualDeliveryDate", f"{_DELIVERED}/ActualDeliverySupplyChainEvent/*/*"),
    Term("Deliver to", "Delivery/DeliveryParty/PartyName/Name", f"{_DELIVERED}/ShipToTradeParty/Name"),
    Term("Delivery address", "Delivery/*/Address", f"{_DELIVERED}/ShipToTradeParty/PostalTradeAddress"),
)

_PRICE = "SpecifiedLineTradeAgreement/NetPriceProductTradePrice"
_LINE = "SpecifiedLineTradeSettlement"
LINES = Term(
    "Lines",
    "InvoiceLine|CreditNoteLine",
    "SupplyChainTradeTransaction/IncludedSupplyChainTradeLineItem",
    (
        Term("Description", "Item/Name|Item/Description", "SpecifiedTradeProduct/Name"),
        Term("Article number", "Item/SellersItemIdentification/ID", "SpecifiedTradeProduct/SellerAssignedID"),
        Term("Quantity", "InvoicedQuantity|CreditedQuantity", "SpecifiedLineTradeDelivery/BilledQuantity"),
        Term("Unit price", "Price/PriceAmount", f"{_PRICE}/ChargeAmount"),
        Term("Priced per", "Price/BaseQuantity[. != 1]", f"{_PRICE}/BasisQuantity[. != 1]"),
        Term("VAT rate", "Item/ClassifiedTaxCategory/Percent", f"{_LINE}/ApplicableTradeTax/RateApplicablePercent"),
        Term("Amount", "LineExtensionAmount", f"{_LINE}/*/LineTotalAmount"),
    ),
)

TOTALS = (
    Term("Sum of lines", "LegalMonetaryTotal/LineExtensionAmount", f"{_SUMS}/LineTotalAmount"),
    Term("Discount", "LegalMonetaryTotal/AllowanceTotalAmount", f"{_SUMS}/AllowanceTotalAmount"),
    Term("Extra charges", "LegalMonetaryTotal/ChargeTotalAmount", f"{_SUMS}/ChargeTotalAmount"),
    Term("Subtotal (net amount)", "LegalMonetaryTotal/TaxExclusiveAmount", f"{_SUMS}/TaxBasisTotalAmount"),
    Term("VAT (total tax)", f"TaxTotal/TaxAmount{_OWN}", f"{_SUMS}/TaxTotalAmount{_OWN}"),
    Term("Total amount", "LegalMonetaryTotal/TaxInclusiveAmount", f"{_SUMS}/GrandTotalAmount"),
    Term("Already paid", "LegalMonetaryTotal/PrepaidAmount", f"{_SUMS}/TotalPrepaidAmount"),
    Term("Rounding", "LegalMonetaryTotal/PayableRoundingAmount", f"{_SUMS}/RoundingAmount"),
    Term("Amount due", "LegalMonetaryTotal/PayableAmount", f"{_SUMS}/DuePayableAmount"),
)

PAYMENT = (
    Term("Payment terms", "PaymentTerms/Note", f"{_TERMS}/Description"),
    Term("Payment method", "PaymentMeans/PaymentMeansCode", f"{_SETTLED}/{_MEANS}/TypeCode"),
    Term("Payment reference", "PaymentMeans/PaymentID", f"{_SETTLED}/PaymentReference"),
    Term(
        "Bank account (IBAN)",
        "PaymentMeans/PayeeFinancialAccount/ID",
        f"{_SETTLED}/{_MEANS}/PayeePartyCreditorFinancialAccount/*[self::IBANID or self::ProprietaryID]",
    ),
    Term(
        "BIC",
        "PaymentMeans/PayeeFinancialAccount/FinancialInstitutionBranch//ID",
        f"{_SETTLED}/{_MEANS}/PayeeSpecifiedCreditorFinancialInstitution/BICID",
    ),
    Term("Note", "Note", "ExchangedDocument/IncludedNote/Content"),
)

TAXES = Term(
    "Taxes",
    "TaxTotal/TaxSubtotal",
    f"{_SETTLED}/ApplicableTradeTax",
    (
        Term("VAT rate", "TaxCategory/Percent|Percent", "RateApplicablePercent"),
        Term("Taxed at {}", "TaxableAmount", "BasisAmount"),
        Term("Charged at {}", "TaxAmount", "CalculatedAmount"),
    ),
)

# What only programs need.
TECHNICAL = Term(
    "",
    "UBLExtensions|UBLVersionID|CustomizationID|ProfileID|Signature|.//EmbeddedDocumentBinaryObject|.//TaxScheme"
    "|.//TaxCategory/ID|.//ClassifiedTaxCategory/ID|InvoiceLine/ID|CreditNoteLine/ID|.//BaseQuantity[. = 1]",
    "ExchangedDocumentContext|.//AttachmentBinaryObject|.//ApplicableTradeTax/TypeCode|.//CategoryTradeTax/TypeCode"
    "|.//CategoryCode|.//SubjectCode|.//AssociatedDocumentLineDocument/LineID|.//BasisQuantity[. = 1]",
)

ADDRESS_ORDER = (
    *("StreetName", "BuildingNumber", "AdditionalStreetName", "Line", "LineOne", "LineTwo", "LineThree", "Postbox"),
    *("PostalZone", "PostcodeCode", "CityName"),
)

# UNTDID 1001 and 4461
KINDS = {"326": "Partial invoice", "381": "Credit note", "261": "Credit note", "396": "Credit note"}
KINDS |= {"383": "Debit note", "384": "Corrected invoice", "386": "Prepayment invoice", "389": "Self-billed invoice"}
PAYMENT_METHODS = {"1": "Not stated", "10": "Cash", "20": "Cheque", "57": "Standing order", "68": "Online payment"}
PAYMENT_METHODS |= dict.fromkeys(("30", "31", "42", "58"), "Bank transfer") | dict.fromkeys(("48", "54", "55"), "Card")
PAYMENT_METHODS |= dict.fromkeys(("49", "59"), "Direct debit")

# ZUGFeRD 1 has other names for CII's elements.
OLD_NAMES = {
    "SpecifiedExchangedDocumentContext": "ExchangedDocumentContext",
    "HeaderExchangedDocument": "ExchangedDocument",
    "SpecifiedSupplyChainTradeTransaction": "SupplyChainTradeTransaction",
    "SpecifiedTradeSettlementMonetarySummation": "SpecifiedTradeSettlementHeaderMonetarySummation",
    "ApplicablePercent": "RateApplicablePercent",
}
for _stage in ("Agreement", "Delivery", "Settlement"):
    OLD_NAMES[f"ApplicableSupplyChainTrade{_stage}"] = f"ApplicableHeaderTrade{_stage}"
    OLD_NAMES[f"SpecifiedSupplyChainTrade{_stage}"] = f"SpecifiedLineTrade{_stage}"
