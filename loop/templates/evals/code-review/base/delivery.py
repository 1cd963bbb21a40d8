FEE = 490
FREE_FROM = 5000


def delivery_fee(order_cents: int) -> int:
    return 0 if order_cents >= FREE_FROM else FEE
