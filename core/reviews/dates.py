"""Dates in the usual spellings, inside a sentence too, and Unix time."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .names import fold

_MONTH_NAMES = [
    "january januar janvier enero gennaio janeiro januari stycznia janner",
    "february februar fevrier febrero febbraio fevereiro februari lutego",
    "march marz mars marzo marco maart marca marts mrt mrz",
    "april avril abril aprile kwietnia",
    "may mai mayo maggio maio mei maja",
    "june juni juin junio giugno junho czerwca",
    "july juli juillet julio luglio julho lipca",
    "august aout agosto augustus augusti sierpnia",
    "september septembre septiembre settembre setembro wrzesnia",
    "october oktober octobre octubre ottobre outubro pazdziernika",
    "november novembre noviembre novembro listopada",
    "december dezember decembre diciembre dicembre dezembro grudnia",
]
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:4], name[:3])
    if spelling != "jui"
}
_MONTH = rf"(?<![a-z])(?P<m>{'|'.join(_MONTHS)})(?![a-z])"
_DAY = r"(?<!\d)(?P<d>\d{1,2})(?:st|nd|rd|th|er|o)?"
_GAP = r"(?:[ ,./-]|\bde\b|\bof\b)*"
_JOINT = r"[-/. 年月\u1100-\u11ff]+"  # the last are Korean letters
_YEAR = r"(?P<y>\d{4}|\d{2})(?!\d)"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d)(?P<y>\d{{4}}){_JOINT}(?P<m>\d\d?){_JOINT}(?P<d>\d\d?)(?!\d)",
        r"^(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)$",
        rf"(?P<y>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)",
        rf"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}(?!\d){_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}(?P<y>\d{{4}})(?!\d)",
        r"^(?P<y>\d{4})[-/](?P<m>\d\d)$",
        r"^(?P<m>\d\d?)[-/](?P<y>\d{4})$",
    )
]
_EITHER_ORDER = re.compile(rf"(?<![\d.])(\d\d?)(?:[-/.] ?| )(\d\d?)(?:[-/.,] ?| ){_YEAR}(?!\.\d)")
_CLOCK = (
    r"(?i)T?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"(?:[ \x{202f}]?(?P<half>[ap])\.?m\.?)? ?(?:Z|UTC|GMT)?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
)
_YEARS = range(1970, 2100)


@dataclass(frozen=True)
class Dates:
    """Naive UTC times, NaT where there is none. `doubt` says which order had to be assumed."""

    values: np.ndarray
    doubt: str = ""


def read_dates(cells: pd.Series, day_first: bool | None = None) -> Dates:
    """The time of day is taken off first, which leaves few distinct spellings to read."""
    cells = cells.str.strip()
    counted = cells.str.fullmatch(r"\d{5}([.,]\d+)?|\d{9,19}(\.\d+)?").to_numpy(dtype=bool)
    spelled = pa.array(cells.where(~counted & (cells.str.len() <= 120), ""))
    codes, distinct = pd.factorize(pc.replace_substring_regex(spelled, _CLOCK, " ").to_pandas())
    days = np.array([_days(text) for text in distinct], dtype="datetime64[D]").reshape(-1, 3)
    order, doubt = _order(days, distinct) if day_first is None else (int(not day_first), "")
    preferred, other = days[:, order], days[:, int(not order)]
    values = np.where(np.isnat(preferred), other, preferred)[codes] + _time_of_day(spelled)
    values[counted] = _from_counts(cells[counted].str.replace(",", ".").astype(float).to_numpy())
    return Dates(values.astype("datetime64[us]"), doubt)


def _days(cell: str) -> tuple[date | None, ...]:
    """The day that a cell names, read day first, month first and year first."""
    text = fold(cell)
    for pattern in _SPELLINGS:
        if found := pattern.search(text):
            month = _MONTHS.get(found["m"]) or int(found["m"])
            if day := _day(found["y"], month, int(found.groupdict().get("d", 1))):
                return day, day, day
    if found := _EITHER_ORDER.search(text):
        first, second = int(found[1]), int(found[2])
        year_first = _day(found[1], second, int(found["y"])) if len(found[1]) == 2 else None
        return _day(found["y"], second, first), _day(found["y"], first, second), year_first
    return None, None, None


def _day(year: str, month: int, day: int) -> date | None:
    number = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)
    try:
        return date(number, month, day) if number in _YEARS else None
    except ValueError:
        return None


def future(dates: np.ndarray) -> np.ndarray:
    return dates > np.datetime64("today") + np.timedelta64(2, "D")


def _order(days: np.ndarray, spellings: pd.Index) -> tuple[int, str]:
    """The column of `days` to use, and a sentence for the user unless the file proves it."""
    possible = ~np.isnat(days)
    # The order that makes the most dates, and of those the most that are not in the future.
    fit = [(made.sum(), (made & ~future(days[:, i])).sum()) for i, made in enumerate(possible.T)]
    tied = [order for order in range(3) if fit[order] == max(fit)]
    mixed = 2 not in tied and (possible[:, :2].any(axis=1) & ~possible[:, tied[0]]).any()
    rivals = [0, 1] if mixed else tied
    open_ = possible[:, rivals].all(axis=1) & (days[:, rivals[0]] != days[:, rivals].T).any(axis=0)
    if not open_.any():
        return tied[0], ""
    example = spellings[int(open_.argmax())].strip()
    # Reviews cluster in time, and the wrong order scatters them over the year or the decades.
    spans = np.ptp(days[possible[:, rivals].all(axis=1)], axis=0)
    if "." in example:
        spans[1] = spans[0]  # month first is not written with dots
    usual = (1, 0, 2) if "." not in example and re.search("[/ ]", example) else (0, 1, 2)
    order = min((order for order in usual if order in tied), key=lambda order: spans[order])
    day = days[open_.argmax(), order].item()
    parts = "the year, the day" if 2 in tied else "the day"
    cause = f"The dates do not show whether {parts} or the month comes first"
    if mixed:
        cause = "The dates mix day-first and month-first order"
    return order, (
        f"{cause}: {example} was read as {day.day} {day:%B %Y}. If that is wrong, choose "
        f"another order ({'--day-first' if order else '--month-first'})."
    )


def _time_of_day(cells: pa.Array) -> np.ndarray:
    clock = pc.extract_regex(cells, _CLOCK)

    def part(name: str) -> pa.Array:
        return pc.fill_null(pc.struct_field(clock, name), "")

    def number(name: str) -> np.ndarray:
        return np.asarray(pc.cast(pc.utf8_lpad(part(name), 1, "0"), pa.int64()))

    def holds(name: str, *values: str) -> np.ndarray:
        return np.asarray(pc.is_in(part(name), pa.array(values)))

    hour = np.where(holds("half", ""), number("hour"), number("hour") % 12)
    hour = hour + 12 * holds("half", "p", "P")
    zone = (number("zone_hour") * 60 + number("zone_minute")) * np.where(holds("sign", "-"), -1, 1)
    return ((hour * 60 + number("minute") - zone) * 60 + number("second")).astype("timedelta64[s]")


def _from_counts(counts: np.ndarray) -> np.ndarray:
    """Unix time in seconds down to nanoseconds, or a spreadsheet's days since 1899."""
    seconds = np.select(
        [counts < 1e5, counts < 1e11, counts < 1e14, counts < 1e17],
        [np.round((counts - 25569) * 86400), counts, counts / 1e3, counts / 1e6],
        counts / 1e9,
    )
    plausible = (seconds > 6.3e8) & (seconds < 4.1e9)  # 1990 to 2099
    return np.where(plausible, seconds.astype("datetime64[s]"), np.datetime64("NaT", "s"))
