import pytest

from rasor._text.language import is_foreign


@pytest.mark.parametrize(
    "text",
    [
        "Die Fähre fährt jeden Morgen um acht Uhr nach Oslo.",
        "Der Mietvertrag beginnt am 1. Mai und endet im Juni.",
        "Anna wohnt in Berlin und arbeitet bei Siemens.",
        "Le loyer est payable le premier jour de chaque mois.",
        "El contrato termina el último día de marzo.",
        "De veerboot vertrekt elke ochtend om acht uur.",
        "Паром отправляется каждое утро в восемь часов.",
        "渡轮每天早上八点开往奥斯陆。",
        "フェリーは毎朝八時に出発します。",
        "تغادر العبارة كل صباح في الساعة الثامنة.",
    ],
)
def test_other_languages(text):
    assert is_foreign(text)
    assert is_foreign(f"{text}\n" * 200)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Blue.",
        "Mara wrote manuals in May.",
        "Name: Jürgen Müller\nCity: Düsseldorf\nStreet: Königsallee 12",
        "KEDAI RUNCIT MAJU\nJALAN BESAR 4\nTOTAL 12.50",
        "timeout = 30\nretries = 4\nhost = localhost\nuser = admin",
        "| region | sales |\n| --- | --- |\n| north | 12 |\n| south | 31 |",
        "The motto of the school, carpe diem quam minimum credula postero, is from Horace.",
        "The city is called 北京 in Chinese, and it lies in the north of the country.",
        "milk, eggs, pasta, pesto, salami, mozzarella, bread",
    ],
)
def test_english_and_text_in_no_language(text):
    assert not is_foreign(text)
