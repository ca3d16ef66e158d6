"""Compares an engine's rows with the expected ones."""

from datetime import datetime
from decimal import Decimal, InvalidOperation
from functools import partial

# Engines give averages and quotients different types. Hive's keep at least this many decimals.
_QUOTIENT_DECIMALS = 6
_DOUBLE_PRECISION = Decimal("1e-12")


def first_difference(
    expected: list[list[str]], actual: list[list[str]], *, rounds: bool = False
) -> str | None:
    """Rows must come in the same order.

    DuckDB divides decimals as doubles, so in a query that `rounds`, an exact half may go the other way.
    """
    if len(expected) != len(actual):
        return f"{len(actual)} rows instead of {len(expected)}"
    for number, (wanted, got) in enumerate(zip(expected, actual, strict=True), start=1):
        if len(wanted) != len(got) or not all(map(partial(_same_value, rounds=rounds), wanted, got)):
            return f"row {number} is {got} instead of {wanted}"
    return None


def _same_moment(expected: str, actual: str) -> bool:
    """Engines print different numbers of places."""
    try:
        return datetime.fromisoformat(expected) == datetime.fromisoformat(actual)
    except ValueError:
        return False


def _same_value(expected: str, actual: str, *, rounds: bool) -> bool:
    if expected == actual:
        return True
    try:
        wanted, got = Decimal(expected), Decimal(actual)
    except InvalidOperation:
        return _same_moment(expected, actual)
    decimals = len(actual.partition(".")[2])
    if decimals < _QUOTIENT_DECIMALS:
        return wanted == got or (rounds and decimals > 0 and abs(wanted - got) == Decimal(10) ** -decimals)
    return abs(wanted - got) <= max(Decimal(10) ** -_QUOTIENT_DECIMALS, abs(wanted) * _DOUBLE_PRECISION)
