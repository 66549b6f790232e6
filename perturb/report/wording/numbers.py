"""Numbers and lists as words."""

from collections.abc import Mapping, Sequence

from perturb.stats.rates import Rate
from perturb.stats.uncertainty import Interval

DASH = "–"


def percent(share: float | None) -> str:
    """Never write 0% or 100% for a share that is not."""
    if share is None:
        return DASH
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def signed(share: float | None) -> str:
    return DASH if share is None else f"{round(share * 100):+d}%".replace("+0%", "0%")


def span(interval: Interval | None) -> str:
    return DASH if interval is None else f"{interval[0] * 100:.0f}-{interval[1] * 100:.0f}"


def signed_span(interval: Interval | None) -> str:
    return DASH if interval is None else " to ".join(signed(end).removesuffix("%") for end in interval)


def fraction(rate: Rate) -> str:
    return f"{rate.count}/{rate.n}" if rate.n else DASH


def with_span(rate: Rate | None) -> str:
    return f"{percent(rate.rate)} ({span(rate.interval)})" if rate and rate.n else DASH


def amount(value: float) -> str:
    """Write a whole number from 10 up, and otherwise two figures."""
    return f"{value:,.0f}" if value >= 9.95 else f"{round(value, 9):.2g}"


def with_range(value: float, interval: Interval) -> str:
    low, high = map(amount, interval)
    return amount(value) if low == high else f"{amount(value)} ({low} to {high})"


def count_of(number: int, thing: str) -> str:
    return f"{number:,} {thing}" if number == 1 else f"{number:,} {thing}s"


def listed(names: Sequence[str], most: int = 4, *, rest: str = "more") -> str:
    shown = [*names[:most], f"{len(names) - most} {rest}"] if len(names) > most + 1 else names
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def tally(counts: Mapping[str, int], most: int | None = None) -> str:
    """Write "a (3); b (2); other (1)"."""
    named = [f"{name} ({count})" for name, count in counts.items()][:most]
    if others := sum(list(counts.values())[len(named) :]):
        named.append(f"other ({others})")
    return "; ".join(named) or DASH
