import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from rasor._text.language import _identifier, language_of


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Die Fähre fährt jeden Morgen um acht Uhr nach Oslo."),
        ("de", "Der Mietvertrag beginnt am 1. Mai und endet im Juni."),
        ("de", "Anna wohnt in Berlin und arbeitet bei Siemens."),
        ("fr", "Le loyer est payable le premier jour de chaque mois."),
        ("es", "El contrato termina el último día de marzo."),
        ("nl", "De veerboot vertrekt elke ochtend om acht uur."),
        ("ru", "Паром отправляется каждое утро в восемь часов."),
        ("zh", "渡轮每天早上八点开往奥斯陆。"),
        ("ja", "フェリーは毎朝八時に出発します。"),
        ("ar", "تغادر العبارة كل صباح في الساعة الثامنة."),
        ("de", "Rechnung\nRechnungsnummer: 2031-17\nDatum: 14.03.2031\nGesamtbetrag: 1.190,00 €"),
        ("de", "RECHNUNG\nKUNDENNUMMER 4411\nRECHNUNGSDATUM\nMENGE BEZEICHNUNG EINZELPREIS\nGESAMTBETRAG 119"),
        ("fr", "FACTURE N° 88\nDate : 14/03/2031\nTotal HT 100,00\nTVA 20,00\nTotal TTC 120,00\nÉchéance : 14/04/2031"),
        ("nl", "Factuur\nFactuurnummer 2031-7\nFactuurdatum 14-03-2031\nSubtotaal € 100,00\nBTW € 21,00\nTotaal € 121"),
        ("es", "FACTURA\nFecha: 14/03/2031\nCliente: Acme\nBase imponible 100,00\nIVA 21,00\nImporte total 121,00"),
        ("it", "FATTURA\nNumero: 12\nData: 14/03/2031\nImponibile 100,00\nIVA 22,00\nTotale documento 122,00"),
        ("pt", "Fatura\nData de emissão: 14/03/2031\nVencimento: 14/04/2031\nValor total: 123,00"),
    ],
)
def test_other_languages(language, text):
    assert language_of(text) == language
    assert language_of(f"{text}\n" * 200) == language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Blue.",
        "Mara wrote manuals in May.",
        "Name: Jürgen Müller\nCity: Düsseldorf\nStreet: Königsallee 12",
        "Bäckerei Müller GmbH\nHauptstraße 4, München\nDate: 14.03.2031\nCustomer: Jürgen Weiß\nTotal: 12,50 €",
        "lNV0ICE N0. 4417\nrernit t0: acrne supp1y\nterrns: net 30\nqty 4 unlt prlce 12.50\nt0tal arnount 50.00",
        "KEDAI RUNCIT MAJU\nJALAN BESAR 4\nTOTAL 12.50",
        "timeout = 30\nretries = 4\nhost = localhost\nuser = admin",
        "| region | sales |\n| --- | --- |\n| north | 12 |\n| south | 31 |",
        "The motto of the school, carpe diem quam minimum credula postero, is from Horace.",
        "The city is called 北京 in Chinese, and it lies in the north of the country.",
        "milk, eggs, pasta, pesto, salami, mozzarella, bread",
    ],
)
def test_english_and_text_in_no_language(text):
    assert language_of(text) in ("en", None)


def test_the_identifier_needs_no_disk_and_is_the_librarys_own(monkeypatch):
    theirs = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    monkeypatch.setattr("tempfile.TemporaryFile", None)
    assert _identifier.__wrapped__().rank("Le loyer est payable") == theirs.rank("Le loyer est payable")
