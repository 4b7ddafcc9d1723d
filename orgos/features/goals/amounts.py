"""Numbers as people write them: 12,400, $1,200, 35% and 1.2k."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

_CURRENCIES = "$€£¥₹"
_PERCENT = "%"
_LONGEST_TEXT = 60  # characters
_SCALES = {
    "k": 10**3,
    "K": 10**3,
    "thousand": 10**3,
    "万": 10**4,
    "M": 10**6,
    "million": 10**6,
    "bn": 10**9,
    "billion": 10**9,
}
_LARGEST_VALUE = 10**15
_AMOUNT = (
    rf"(?P<sign>[-+]?)(?P<currency>[{_CURRENCIES}]?) ?(?P<inner_sign>-?)"
    r"(?P<digits>\.?[0-9](?:[0-9.,_' ]*[0-9])?(?:[eE][-+]?[0-9]{1,2})?)"
    rf" ?(?:(?P<scale>{'|'.join(_SCALES)})\b)? ?(?P<unit>[%{_CURRENCIES}]|[^\W\d_]+)?"
)
_PLAIN = r"(\d+(\.\d+)?|\.\d+)([eE][-+]?\d+)?"  # 12400.5, 1e6
_GROUPED = r"[1-9]\d{0,2}(?P<separator>[,_' ])\d{3}((?P=separator)\d{3})*(\.\d+)?"  # 12,400.5, 12 400
_DOT_OR_THOUSANDS = r"[1-9]\d{0,2}\.\d{3}"  # 12.400, which is 12,400 in much of Europe
_FORMS = "Write it like 12400, 12,400, $1,200 or 35%."


class Amount(NamedTuple):
    value: float
    unit: str = ""  # a currency's sign, a per cent sign, or one word


def parse(written: str, *, by_program: bool = False) -> Amount:
    """Raises ValueError with the cause. A program's dot is always a decimal point."""
    plain = " ".join(unicodedata.normalize("NFKC", written).replace("−", "-").split())
    quoted = f"'{plain[:_LONGEST_TEXT]}'"
    match = re.fullmatch(_AMOUNT, plain) if len(plain) <= _LONGEST_TEXT else None
    if not match or _has_two_units_or_signs(match):
        raise ValueError(f"{quoted} is not one number. {_FORMS}")
    unit = match["currency"] or match["unit"] or ""
    if unit in ("m", "b", "B"):
        raise ValueError(f"the '{unit}' in {quoted} could be a unit or a scale. Write the number in full.")
    digits = match["digits"]
    is_decimal = by_program or match["scale"] or unit == _PERCENT
    if re.fullmatch(_DOT_OR_THOUSANDS, digits) and not is_decimal:
        whole = digits.replace(".", "")
        raise ValueError(f"the dot in {quoted} could mark thousands or decimals. Write {whole} or {digits}0.")
    value = _read_digits(digits, quoted) * _SCALES.get(match["scale"], 1)
    if value > _LARGEST_VALUE:
        raise ValueError(f"{quoted} is too large. Count in a larger unit.")
    is_negative = "-" in (match["sign"], match["inner_sign"])
    return Amount(value=float(-value if is_negative else value), unit=unit)


def value_in_unit(amount: Amount, unit: str) -> float:
    """The value, for a goal that counts in `unit`. Raises ValueError if it seems to count something else."""
    shown = show(amount.value, amount.unit)
    if amount.unit and _singular(amount.unit) != _singular(unit):
        counted = f"counts in {unit}" if unit else "has no unit"
        raise ValueError(
            f"'{shown}' is in {amount.unit}, and the target {counted}. Write it as the target is."
        )
    if unit == _PERCENT and not amount.unit and 0 < amount.value < 1:
        as_share = show(amount.value * 100, unit)
        raise ValueError(f"'{shown}' could be {as_share} or {shown}%. Write it with its % sign.")
    return amount.value


def show(value: float, unit: str = "") -> str:
    size = abs(value)
    two_decimals = f"{size:,.2f}".rstrip("0").rstrip(".")
    digits = f"{size:.3g}" if size < 1 else two_decimals
    sign = "-" if value < 0 else ""
    if not unit or unit == _PERCENT:
        return f"{sign}{digits}{unit}"
    if unit in _CURRENCIES:
        return f"{sign}{unit}{digits}"
    return f"{sign}{digits} {unit}"


def _has_two_units_or_signs(match: re.Match[str]) -> bool:
    return bool((match["currency"] and match["unit"]) or (match["sign"] and match["inner_sign"]))


def _read_digits(digits: str, quoted: str) -> Decimal:
    if re.fullmatch(_PLAIN, digits):
        return Decimal(digits)
    if grouped := re.fullmatch(_GROUPED, digits):
        return Decimal(digits.replace(grouped["separator"], ""))
    if "," in digits:
        raise ValueError(
            f"the comma in {quoted} could mark thousands or decimals. Write decimals with a dot, as in 1,200.5."
        )
    raise ValueError(f"{quoted} is not one number. {_FORMS}")


def _singular(unit: str) -> str:
    return unit.casefold().removesuffix("s")
