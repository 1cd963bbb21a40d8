def split(cents: int, people: int) -> list[int]:
    if people < 1:
        raise ValueError("a bill needs someone to pay it")
    share, rest = divmod(cents, people)
    return [share + rest] + [share] * (people - 1)
