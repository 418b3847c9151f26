"""Small tables of figures: accounts by year, and price lists."""

from rasor._training.mix.generated.draft import Draft, aligned, markdown, marked
from rasor._training.mix.generated.values import Values

_ACCOUNTS = (
    "Revenue|Cost of sales|Gross profit|Operating expenses|Operating income|Net income|Interest expense|Income tax|"
    "Inventories|Trade receivables|Cash at bank|Goodwill|Total assets|Total liabilities|Long-term debt|Depreciation|"
    "Wages and salaries|Advertising|Rent|Deferred revenue|Dividends paid|Capital spending|Current assets|Other income|"
    "Accrued expenses|Finished goods|Raw materials|Travel|Licence fees|Grants received"
)
_ABOUT_A_YEAR = (
    "What was the {0} in {1}?|How much was {0} in {1}?|What is the {1} figure for {0}?|{0} {1}|"
    "What did {0} come to for the year {1}?|What amount is reported as {0} for {1}?"
)
_PLANS = "Free|Basic|Starter|Standard|Plus|Pro|Premium|Team|Business|Family|Student|Gold|Silver|Corporate"
_FEATURES = {
    "Price": ("money", "How much does the {} plan cost?|What is the price of {}?"),
    "Users": ("count", "How many users does {} allow?|How many people can use the {} plan?"),
    "Storage": ("{count} GB|{count} TB", "How much storage comes with {}?|{} storage"),
    "Support": ("Email|Phone|Chat|Forum only", "What support does the {} plan have?"),
    "Trial": ("days", "How long is the trial of {}?"),
    "Setup fee": ("money", "What is the setup fee for {}?"),
}


def statement(values: Values) -> Draft:
    draft = Draft()
    rows = (_accounts if values.happens(0.65) else _price_list)(values, draft)
    draft.lines += (markdown if values.happens(0.7) else aligned)(rows)
    return draft


def _accounts(values: Values, draft: Draft) -> list[list[str]]:
    *names, other_name = values.chance.sample(_ACCOUNTS.split("|"), values.chance.randint(3, 6))
    last, count = int(values.year()), values.chance.randint(2, 3)
    years = [str(last - back) for back in range(count)][:: values.chance.choice((1, 1, -1))]
    figures = {
        (name, year): values.make("{number}|{number}|{number}|({number})|{count}.#") for name in names for year in years
    }
    sign, heading = values.pick("||$"), values.pick("{}|{}|FY{}|31 March {}|December 31, {}")
    rows = [[values.pick("||Item|(in thousands)"), *(heading.format(year) for year in years)]]
    rows += [[name, *(marked(f"{name} {year}", sign + figures[name, year]) for year in years)] for name in names]
    for name in (*names, other_name):
        for year in (*years, str(last + values.chance.choice((1, -count)))):
            draft.wordings[f"{name} {year}"] = [each.format(name.lower(), year) for each in _ABOUT_A_YEAR.split("|")]
    name, column = values.chance.choice(names), values.chance.randrange(count)
    rows[0][column + 1] = marked("year", rows[0][column + 1])
    draft.wordings["year"] = [f"In which year was {name.lower()} {figures[name, years[column]]}?"]
    return rows


def _price_list(values: Values, draft: Draft) -> list[list[str]]:
    plans = values.chance.sample(_PLANS.split("|"), values.chance.randint(3, 5))
    features = values.chance.sample(list(_FEATURES), values.chance.randint(3, 4))
    rows = [["Plan", *features[1:]]]
    rows += [
        [plan, *(marked(f"{plan} {each}", values.make(_FEATURES[each][0])) for each in features[1:])]
        for plan in plans[1:]
    ]
    draft.wordings = {
        f"{plan} {each}": _FEATURES[each][1].replace("{}", plan).split("|") for plan in plans for each in features
    }
    return [list(column) for column in zip(*rows, strict=True)] if values.happens(0.3) else rows
