"""Reads numbers, money and dates as values, in the ways that they are written in India and elsewhere."""

import datetime
import re
from dataclasses import dataclass
from decimal import Decimal

from topicrawl.pages.facts import kinds
from topicrawl.pages.metadata.dates import dates_in

TYPED = (kinds.NUMBER, kinds.MONEY, kinds.DATE, kinds.RATING, kinds.PERCENT)
_AMOUNT = re.compile(rf"([-−]?)({kinds.DIGITS}|\.\d{{1,9}})(?: ?({kinds.MULTIPLIER}))?", re.I)
_CURRENCY = re.compile(kinds.CURRENCY, re.I)
_MULTIPLIER = re.compile(rf"(?<=\d) ?({kinds.MULTIPLIER})", re.I)
_NUMERIC_DATE = re.compile(r"(?<![\d/-])(\d\d?)([/-])(\d\d?|[a-z]{3})\2(\d{4}|\d\d)(?!\d)", re.I)
_SHEET_ERROR = re.compile(r"#[A-Z].*[!?]|Err:\d+")
_YEARS = range(1000, 2200)
_FIRST_OLD_YEAR = 69  # POSIX reads two digits as 1969 to 2068.


@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal
    currency: str | None
    """An ISO 4217 code, or the sign as written where several currencies share it, as with $."""


Value = str | int | float | Money | datetime.date | None


def value_of(text: str, kind: str, *, month_first: bool = False) -> Value:
    """None if the text is empty or holds no value of that kind, as "3 days ago" does not. A range gives its start."""
    if kind not in TYPED or not text:
        return text or None
    if kind == kinds.DATE:
        dates = dates_in(_NUMERIC_DATE.sub(_with_century, text), month_first=month_first, years=_YEARS)
        return datetime.date.fromisoformat(dates[0]) if dates else None
    if kind == kinds.MONEY:
        return _money(text)
    if kind == kinds.RATING and not any(map(str.isdigit, text)):
        return text.count("★") or None
    if (amount := _amount(text, is_money=False)) is None:
        return None
    return int(amount) if amount == int(amount) else float(amount)


def has_month_first(texts: list[str], language: str) -> bool:
    """How to read 01/02/2026: as the other dates of its column show, or else as the page's language has it."""
    found = [match for text in texts if (match := _NUMERIC_DATE.search(text)) and match[3].isdigit()]
    if any(int(match[1]) > 12 for match in found):
        return False
    return any(int(match[3]) > 12 for match in found) or language.lower() == "en-us"


def _with_century(match: re.Match[str]) -> str:
    century = "" if len(match[4]) == 4 else "19" if int(match[4]) >= _FIRST_OLD_YEAR else "20"
    return f"{match[1]}{match[2]}{match[3]}{match[2]}{century}{match[4]}"


def _money(text: str) -> Money | None:
    if things := kinds.things_in(text, (kinds.MONEY,)):
        start, end, *_ = things[0]
        text = text[0 if start == 1 and text[0] in "-−" else start : end]
    if (amount := _amount(re.sub("(?<=^[-−]) +", "", _CURRENCY.sub(" ", text)), is_money=True)) is None:
        return None
    sign = _CURRENCY.search(text)
    return Money(amount, kinds.CURRENCIES.get(sign[0].lower()) if sign else None)


def _amount(text: str, *, is_money: bool) -> Decimal | None:
    if _SHEET_ERROR.fullmatch(text) or not (match := _AMOUNT.search(text.replace("．", ".").replace("，", ","))):
        return None
    # In "5.5 - 7 lakh" the multiplier is for both.
    word = match[3] or (is_money and (later := _MULTIPLIER.search(text)) and later[1]) or ""
    groups, marks = re.split(r"\D", match[2]), re.findall(r"\D", match[2])
    has_fraction = bool(marks) and marks[-1] in ".," and marks.count(marks[-1]) == 1
    if has_fraction and len(marks) == 1 and len(groups[-1]) == 3 and int(groups[0] or 0):
        has_fraction = marks[0] == "." and (bool(word) or not is_money)  # No price has three decimals.
    whole, fraction = (groups[:-1], groups[-1]) if has_fraction else (groups, "")
    amount = Decimal(f"{'-' * bool(match[1])}{''.join(whole) or 0}.{fraction}")
    if word:
        amount *= kinds.MULTIPLIERS.get(word.lower(), 1)
        return amount.quantize(Decimal(1)) if amount == int(amount) and amount < 10**18 else amount
    return amount
