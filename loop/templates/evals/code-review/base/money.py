def percent_of(cents: int, percent: int) -> int:
    """A share of an amount. Half a cent rounds up."""
    return (cents * percent + 50) // 100


def show(cents: int) -> str:
    sign = "-" if cents < 0 else ""
    return f"{sign}{abs(cents) // 100}.{abs(cents) % 100:02d}"
