"""One invoice in both syntaxes. Each is valid by its XML schema: UBL 2.1, and Factur-X's EN 16931 profile."""

import re

ITEMS = [("Mooring rope", "12.000", "4.5000", "54.00"), ("Brass cleat", "1.000", "1.250", "1.25")]
_UBL = "urn:oasis:names:specification:ubl:schema:xsd:"
_CII = "urn:un:unece:uncefact:data:standard:"


def _markup(outline, prefix):
    """From `Name(content)`, where a name may be followed by `[attributes]`. `prefix` is told if it holds text."""
    markup, names = "", []
    for name, attributes, text, end in re.findall(r"([\w:]+)(?:\[(.*?)\])?\((?:([^()]*)(?=\)))?|(\))", outline):
        if end:
            markup += f"</{names.pop()}>\n"
        else:
            names.append(name if ":" in name else f"{prefix(bool(text))}:{name}")
            markup += f"<{names[-1]} {attributes}>{text}"
    return markup


def ubl():
    def money(name, amount):
        return f'{name}[currencyID="EUR"]({amount})'

    vat = "ID(S) Percent(20.00) TaxScheme(ID(VAT))"
    lines = "".join(
        f"""InvoiceLine(ID(1) InvoicedQuantity[unitCode="C62"]({count}) {money("LineExtensionAmount", amount)}
            Item(Name({name}) ClassifiedTaxCategory({vat})) Price({money("PriceAmount", price)}))"""
        for name, count, price, amount in ITEMS
    )
    outline = f"""CustomizationID(urn:cen.eu:en16931:2017) ID(HF-30-0417) IssueDate(2030-04-03) DueDate(2030-05-02)
        InvoiceTypeCode(380) DocumentCurrencyCode(EUR) AccountingCost(Berth 7) OrderReference(ID(PO-5521))
        AccountingSupplierParty(Party(
            PostalAddress(StreetName(Kaiweg 4) CityName(Kiel) PostalZone(24103) Country(IdentificationCode(DE)))
            PartyTaxScheme(CompanyID(DE123456789) TaxScheme(ID(VAT)))
            PartyLegalEntity(RegistrationName(Hafenfeld GmbH))))
        AccountingCustomerParty(Party(PartyLegalEntity(RegistrationName(Skarvik Ferries AS))))
        PaymentMeans(PaymentMeansCode(58) PayeeFinancialAccount(ID(DE89370400440532013000)))
        TaxTotal({money("TaxAmount", "11.05")}
            TaxSubtotal({money("TaxableAmount", "55.25")} {money("TaxAmount", "11.05")} TaxCategory({vat})))
        LegalMonetaryTotal({money("LineExtensionAmount", "55.25")} {money("TaxExclusiveAmount", "55.25")}
            {money("TaxInclusiveAmount", "66.30")} {money("PrepaidAmount", "20.00")} {money("PayableAmount", "46.30")})
        {lines}"""
    names = f'xmlns:a="{_UBL}CommonAggregateComponents-2" xmlns:b="{_UBL}CommonBasicComponents-2"'
    body = _markup(outline, lambda has_text: "b" if has_text else "a")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<Invoice xmlns="{_UBL}Invoice-2" {names}>\n{body}</Invoice>'


def cii():
    lines = "".join(
        f"""IncludedSupplyChainTradeLineItem(AssociatedDocumentLineDocument(LineID(1))
            SpecifiedTradeProduct(Name({name}))
            SpecifiedLineTradeAgreement(NetPriceProductTradePrice(ChargeAmount({price})))
            SpecifiedLineTradeDelivery(BilledQuantity[unitCode="C62"]({count}))
            SpecifiedLineTradeSettlement(ApplicableTradeTax(TypeCode(VAT) CategoryCode(S) RateApplicablePercent(20))
                SpecifiedTradeSettlementLineMonetarySummation(LineTotalAmount({amount}))))"""
        for name, count, price, amount in ITEMS
    )
    outline = f"""r:ExchangedDocumentContext(GuidelineSpecifiedDocumentContextParameter(ID(urn:cen.eu:en16931:2017)))
        r:ExchangedDocument(ID(HF-30-0417) TypeCode(380) IssueDateTime(u:DateTimeString[format="102"](20300403)))
        r:SupplyChainTradeTransaction({lines}
        ApplicableHeaderTradeAgreement(
            SellerTradeParty(Name(Hafenfeld GmbH)
                PostalTradeAddress(PostcodeCode(24103) LineOne(Kaiweg 4) CityName(Kiel) CountryID(DE))
                SpecifiedTaxRegistration(ID[schemeID="VA"](DE123456789)))
            BuyerTradeParty(Name(Skarvik Ferries AS)) BuyerOrderReferencedDocument(IssuerAssignedID(PO-5521)))
        ApplicableHeaderTradeDelivery()
        ApplicableHeaderTradeSettlement(InvoiceCurrencyCode(EUR)
            SpecifiedTradeSettlementPaymentMeans(TypeCode(58)
                PayeePartyCreditorFinancialAccount(IBANID(DE89370400440532013000)))
            ApplicableTradeTax(CalculatedAmount(11.05) TypeCode(VAT) BasisAmount(55.25) CategoryCode(S)
                RateApplicablePercent(20.0))
            SpecifiedTradePaymentTerms(DueDateDateTime(u:DateTimeString[format="102"](20300502)))
            SpecifiedTradeSettlementHeaderMonetarySummation(LineTotalAmount(55.25) TaxBasisTotalAmount(55.25)
                TaxTotalAmount[currencyID="EUR"](11.05) GrandTotalAmount(66.30) TotalPrepaidAmount(20.00)
                DuePayableAmount(46.30))
            ReceivableSpecifiedTradeAccountingAccount(ID(Berth 7))))"""
    names = f'xmlns:r="{_CII}CrossIndustryInvoice:100" xmlns:u="{_CII}UnqualifiedDataType:100"'
    names += f' xmlns:a="{_CII}ReusableAggregateBusinessInformationEntity:100"'
    return f"<r:CrossIndustryInvoice {names}>\n{_markup(outline, lambda _: 'a')}</r:CrossIndustryInvoice>"
