"""Finds dates in text, as people write them in many languages."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress

# For each month, how its name starts. Of two that fit, the longer wins.
_MONTH_STARTS = (
    "jan jän ene gen sty янв січ ιαν oca led tammi जनवरी জানু ஜன يناير",
    "feb fév fev lut фев лют φεβ şub úno helmi फरवरी फ़रवरी फेब्रु ফেব্রু பிப் فبراير",
    "mar mär mae maa mrt mrz мар бер μαρ μάρ bře maalis मार्च মার্চ மார் مارس",
    "apr avr abr kwi апр кві απρ nis dub huhti अप्रैल एप्रिल এপ্রিল ஏப் أبريل ابريل",
    "may mai mag mei maj мая май тра μαΐ μαϊ μάι kvě touko मई मे মে மே مايو",
    "jun juin giu cze июн чер ιουν ιούν haz června kesä जून জুন ஜூன் يونيو",
    "jul juil lug lip июл лип ιουλ ιούλ tem července heinä जुलाई जुलै জুলাই ஜூலை يوليو",
    "aug aoû aou ago sie авг сер αυγ αύγ ağu agu srp elokuu अगस्त ऑगस्ट আগস্ট ஆக أغسطس",
    "sep set wrz сен вер σεπ eyl zář syys सितंबर सितम्बर सप्टें সেপ্টে செப் سبتمبر",
    "oct okt ott out paź окт жов οκτ eki říj loka अक्टूबर अक्तूबर ऑक्टो অক্টো அக் أكتوبر",
    "nov lis ноя лис νοε νοέ kas marras नवंबर नवम्बर नोव्हें নভে நவ نوفمبر",
    "dec dez déc dic des gru дек гру δεκ ara pro joulu दिसंबर दिसम्बर डिसें ডিসে டிச ديسمبر",
)
_MONTHS = {start: number for number, starts in enumerate(_MONTH_STARTS, 1) for start in starts.split()}
_NAME = r"[^\s\d.,/|:()-]{2,12}"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_FORMS = [
    re.compile(form)
    for form in (
        r"(?<!\d)(?P<year>\d{4})(?:[-/.]|\s?[年년])\s?(?P<month>\d\d?)(?:[-/.]|\s?[月월])\s?(?P<day>\d\d?)(?!\d)",
        rf"(?<![\d:])(?P<day>\d\d?)(?:\.|st|nd|rd|th|er|º)?[\s/-]*(?:de |of )?"
        rf"(?P<name>{_NAME})[\s.,/-]*(?:del? )?{_YEAR}",
        rf"(?<![^\s,(|:-])(?P<name>{_NAME})\.?\s?(?P<day>\d\d?)(?:st|nd|rd|th)?[\s,.]+{_YEAR}",
        rf"(?<![\d.])(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?{_YEAR}",
        r"(?<![\d.])(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>[012]\d)(?![\d.])",
    )
]
_MAY_HAVE_DATE = re.compile(r"\d\d(?:\d\d|\.\d\d\.\d\d)")
_MACHINE_MADE = re.compile(r"(?P<year>(?:19|20)\d\d)-?(?P<month>\d\d)-?(?P<day>\d\d)(?:\d{4,6}|T.*)?")
_YEARS = range(1990, 2100)


def dates_in(text: str, *, month_first: bool = False, years: range = _YEARS) -> list[str]:
    """As YYYY-MM-DD, in order. `month_first` says how to read 01/02/2026."""
    if not _MAY_HAVE_DATE.search(text):
        return []
    if match := _MACHINE_MADE.fullmatch(text):
        return list(_read(match.groupdict(), month_first, years))
    matches = sorted((match for form in _FORMS for match in form.finditer(text)), key=re.Match.start)
    return [date for match in matches for date in _read(match.groupdict(), month_first, years)]


def _read(parts: dict[str, str], month_first: bool, years: range) -> Iterator[str]:
    year, day = int(parts["year"]), int(parts["day"])
    month = month_named(parts["name"].lower()) if "name" in parts else int(parts["month"])
    if "mark" in parts and (month > 12 or (month_first and parts["mark"] != "." and day <= 12)):
        day, month = month, day
    year += 2000 * (len(parts["year"]) == 2)
    with suppress(ValueError):
        if year in years:
            yield datetime.date(year, month, day).isoformat()


def month_named(name: str) -> int:
    return next((_MONTHS[name[:end]] for end in range(min(8, len(name)), 1, -1) if name[:end] in _MONTHS), 0)
