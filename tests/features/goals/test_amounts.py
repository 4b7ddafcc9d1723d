"""Numbers read as people mean them, and what is ambiguous is refused with the cause."""

import pytest

from orgos.features.goals import amounts


@pytest.mark.parametrize(
    ("written", "value", "unit"),
    [
        ("12,400", 12400, ""),
        ("12\u202f400", 12400, ""),
        ("１２，４００", 12400, ""),
        ("$1,200.50", 1200.5, "$"),
        ("-$5", -5, "$"),
        ("5 €", 5, "€"),
        ("35 %", 35, "%"),
        ("99.999%", 99.999, "%"),
        ("1.1k", 1100, ""),
        ("$2 million", 2_000_000, "$"),
        ("500 kits", 500, "kits"),
        ("0.125", 0.125, ""),
        ("1e3", 1000, ""),
    ],
)
def test_a_number_reads_as_it_is_meant(written, value, unit):
    assert amounts.parse(written) == (value, unit)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("1,5", "comma"),
        ("1.200,50", "comma"),
        ("0,500", "comma"),
        ("12.400", "Write 12400 or 12.4000"),
        ("5m", "unit or a scale"),
        ("12 or 13", "not one number"),
        ("3 4", "not one number"),
        ("nan", "not one number"),
        ("inf", "not one number"),
        ("1e99", "too large"),
        ("", "not one number"),
        ("9" * 100_000, "not one number"),
    ],
    ids=lambda value: value[:12],
)
def test_an_ambiguous_number_is_refused(written, cause):
    with pytest.raises(ValueError, match=cause):
        amounts.parse(written)


def test_a_programs_dot_is_a_decimal_point():
    assert amounts.parse("12.400", by_program=True).value == 12.4
