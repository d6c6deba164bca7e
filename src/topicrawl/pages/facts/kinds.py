"""Tells what kind of thing a text is, such as money, a date or a phone number, and finds such things in longer text."""

import re
from functools import cache, lru_cache

from topicrawl.pages.metadata.dates import month_named

TEXT, NUMBER, MONEY, DATE, RATING, SIZE = "text", "number", "money", "date", "rating", "size"
TIME, PERCENT, PHONE, EMAIL, URL, LINK, IMAGE = "time", "percent", "phone", "email", "url", "link", "image"
ALL = (TEXT, NUMBER, MONEY, DATE, TIME, RATING, PERCENT, SIZE, PHONE, EMAIL, URL, LINK, IMAGE)

CURRENCIES = {
    **dict.fromkeys(["₹", "rs", "rs.", "रु", "रु.", "रू", "रू.", "रुपये", "रुपए", "रुपया", "rupees", "/-"], "INR"),
    "us$": "USD",
    "us $": "USD",
    "c$": "CAD",
    "ca$": "CAD",
    "a$": "AUD",
    "au$": "AUD",
    "r$": "BRL",
    "rp": "IDR",
    "€": "EUR",
    "£": "GBP",
    "円": "JPY",
    "元": "CNY",
    "₩": "KRW",
    "₽": "RUB",
    "руб": "RUB",
    "руб.": "RUB",
    "zł": "PLN",
    "kč": "CZK",
    "₺": "TRY",
    "৳": "BDT",
    "₴": "UAH",
    "₫": "VND",
    "฿": "THB",
    "₦": "NGN",
    "₱": "PHP",
    **{sign: sign for sign in ("$", "¥", "kr", "kr.")},  # Several countries write these.
    **{code.lower(): code for code in "INR USD EUR GBP CHF JPY CNY CAD AUD NZD SGD AED SEK NOK DKK PLN".split()},
    **{code.lower(): code for code in "BRL MXN ZAR NPR PKR LKR BDT RUB HKD CZK HUF".split()},
}
MULTIPLIERS = {
    **dict.fromkeys(["k", "thousand", "हजार", "हज़ार", "हज़ार"], 10**3),
    **dict.fromkeys(["lakh", "lakhs", "lac", "lacs", "l", "लाख"], 10**5),
    **dict.fromkeys(["m", "mn", "million"], 10**6),
    **dict.fromkeys(["crore", "crores", "cr", "करोड़", "करोड़", "करोड"], 10**7),
    **dict.fromkeys(["bn", "billion", "अरब"], 10**9),
}


def _one_of(options: list[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(options, key=len, reverse=True)))})"


_END = r"(?![\w\u0900-\u097f])"
DIGITS = r"\d{1,3}(?:[ '’]\d{3}){1,5}(?!\d)(?:[.,]\d\d?)?|\d{1,18}(?:[.,]\d{1,12}){0,6}"
CURRENCY = rf"(?<![^\W\d]){_one_of([*CURRENCIES])}(?![^\W\d])"
MULTIPLIER = rf"{_one_of([*MULTIPLIERS])}{_END}"
_LARGE = rf"{_one_of([word for word in MULTIPLIERS if len(word) > 1])}{_END}"
_AMOUNT = rf"(?:{DIGITS})(?: ?{MULTIPLIER})?"
_MONEY = rf"{CURRENCY} ?{_AMOUNT}(?: ?/-|,-| ?{CURRENCY}(?! ?\d))?|{_AMOUNT}(?:,-)? ?{CURRENCY}"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b\.?)?(?: ?(?:[+-]\d\d:?\d\d|(?-i:[A-Z]{1,3}T|UTC|Z)\b))?|\d\d? ?[ap]m\b"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_WORD = r"[^\s\d.,/|:()-]{2,12}"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_CALENDAR = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?(?:/\d\d?/|-\d\d?-)(?:\d{4}|\d\d)|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d{{4}} ?年 ?\d\d? ?月 ?\d\d? ?日|{_DAY}[ -](?:de )?(?P<month>{_WORD})\.?,?[ -](?:de )?\d{{4}}"
    rf"|(?P<first>{_WORD})\.? {_DAY},? \d{{4}}|{_DAY}[ -]{_MONTH}(?:[ -]\d\d\b(?!:))?|{_MONTH} (?:\d{{4}}|{_DAY})"
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? "
_AGO = (
    r"(?:about )?(?:(?:\d{1,3}|an?|one) ?(?:sec|min|h|d|w|mo|y)[a-z]{0,6},? ){1,3}ago|yesterday|today"
    r"|\d{1,3} (?:मिनट|घंटे|घंटा|दिन|हफ्ते|सप्ताह|महीने|साल|वर्ष) पहले"
)
_UNITS = "bytes?|[kmgt]i?b|mm|cm|km|kg|mg|ml|lbs?|oz|inch(?:es)?|litres?|liters?|acres?|m²|sq\\.? ?(?:ft|m|yd)\\.?"
_PATTERNS = {
    URL: r"(?:https?://|www\.)\S{3,500}|(?:[a-z\d-]{1,40}\.){1,4}(?:com|org|net|edu|gov|in|uk|de)(?:/\S{0,500})?",
    EMAIL: r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    DATE: rf"(?:(?:{_TIME}),? )?(?:{_WEEKDAY})?(?:{_CALENDAR}|{_AGO})(?:(?:,? |T| - | at )(?:{_TIME}))?",
    TIME: _TIME,
    MONEY: rf"(?:{_MONEY})(?: ?(?:[-–]|to) ?(?:{_MONEY}|{_AMOUNT}))?",
    RATING: r"(?:rated:? )?\d\d?(?:[.,]\d\d?)? ?(?:(?:out of|/|von|sur) ?(?:5|10)(?:\.0)?(?: stars?)?|stars?|★|स्टार)"
    r"|[★☆]{3,10}",
    PHONE: r"\+\d{1,3}[ .-]?(?:\(?\d{1,5}\)?[ .-]?){1,4}\d{3,5}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}"
    r"|\(?[0०]\d{2,4}\)?[ -]\d{3,4}[ -]?\d{3,4}|[0०]?[6-9६-९]\d{4}[ -]?\d{5}",
    PERCENT: r"-?\d{1,3}(?:[.,]\d{1,3})? ?%",
    SIZE: rf"(?:{DIGITS})(?: ?[x×] ?(?:{DIGITS})){{0,2}} ?(?:{_UNITS}|g|वर्ग फुट|किलो|ग्राम|लीटर)",
    NUMBER: rf"[-+−#]?(?:{DIGITS}|\.\d{{1,9}})(?: ?{_LARGE}|(?-i:[kKM])\+?)?\.?",
}
_FOUND_INSIDE = (URL, EMAIL, DATE, MONEY, RATING, PHONE, SIZE)
_TELLING = re.compile(r"[\d@★]|\.[a-z]|ago$|day$", re.I)
_LONGEST = 70  # Of anything but a URL.
_MAX_SEARCHED = 1000


def kind_of(text: str) -> str:
    if len(text) > _LONGEST:
        return URL if text.startswith(("http://", "https://", "www.")) and " " not in text else TEXT
    return _kind_of_short(text)


@lru_cache(maxsize=20_000)
def _kind_of_short(text: str) -> str:
    match = _TELLING.search(text) and _whole().fullmatch(text)
    return str(match.lastgroup) if match and _has_real_month(match) else TEXT


def things_in(text: str, kinds: tuple[str, ...] = _FOUND_INSIDE) -> list[tuple[int, int, str]]:
    """The start, end and kind of each, in order."""
    found: list[tuple[int, int, str]] = []
    if len(text) <= _MAX_SEARCHED and _TELLING.search(text):
        for kind in kinds:
            for match in filter(_has_real_month, _inside(kind).finditer(text)):
                if all(match.end() <= start or end <= match.start() for start, end, _ in found):
                    found.append((*match.span(), kind))
    return sorted(found)


@cache
def _whole() -> re.Pattern[str]:
    """Like the next, it takes long to compile."""
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()), re.I)


@cache
def _inside(kind: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.,])(?:{_PATTERNS[kind]}){_END}", re.I)


def _has_real_month(match: re.Match[str]) -> bool:
    name = "month" in match.re.groupindex and (match["month"] or match["first"])
    return not name or bool(month_named(name.lower()))
