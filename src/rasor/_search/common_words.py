"""The words that say nothing of a passage's subject, without their accents. A question's language shows in them."""

_COMMON = {
    "en": "a an and are as at be been by did do does for from had has have how in is it its many much of on or s that "
    "the their there these they this to was were what when where which who whom whose why with",
    "de": "als am an auf aus bei das dass dem den der des die diese diesem diesen dieser dieses ein eine einem einen "
    "einer eines er es fur gibt haben hat hatte im in ist mit oder sein sich sie sind und viel viele vom von wann war "
    "waren warum was welche welchem welchen welcher welches wem wen wer werden weshalb wessen wie wieso wieviel wird "
    "wo wodurch wofur woher wohin womit woraus wozu wurde wurden zu zum zur",
    "fr": "a au aux avec c ce ces cet cette combien comment d dans de des du elle elles en est et etaient etait etre "
    "il ils l la le les leur leurs ont ou par pour pourquoi qu quand que quel quelle quelles quels qui quoi s sa se "
    "ses son sont sur t un une y",
    "es": "a al como con cual cuales cuando cuanta cuantas cuanto cuantos de del donde el en era es esta estas este "
    "estos fue fueron ha han hay la las lo los o para por que quien quienes se ser son su sus un una y",
    "it": "a ad agli ai al all alla alle che chi ci come con cosa d da dal dall dalla degli dei del dell della delle "
    "dello di dove e ed era essere gli ha hanno i il in l la le lo nel nell nella nelle o per perche qual quale quali "
    "quando quanta quante quanti quanto questa questo si sono su sua sul sulla suo un una uno",
    "nl": "aan als bij dat de deze die dit door een en er had hebben heeft het hoe hoeveel hun in is met of om op te "
    "van voor waar waarom wanneer waren was wat welk welke werd werden wie worden wordt zich zijn",
    "pt": "a ao aos as com como da das de do dos e em era essa esse esta este foi foram ha na nas no nos o onde os ou "
    "para pela pelo por porque quais qual quando quanta quantas quanto quantos que quem se ser seu sua tem um uma",
}
COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}
