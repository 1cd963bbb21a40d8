from money import percent_of


def with_tip(cents: int, percent: int) -> int:
    if percent < 0:
        raise ValueError(f"a tip cannot be {percent}%")
    return cents + percent_of(cents, percent)
