def discounted(cents: int, percent: int) -> int:
    if not 0 <= percent <= 100:
        raise ValueError(f"a discount cannot be {percent}%")
    return cents - round(cents * percent / 100)
