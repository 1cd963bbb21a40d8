from loans import Loan

MOST_OUT = 3


def may_borrow(loans: list[Loan], member: int) -> bool:
    return sum(loan.member == member and not loan.returned for loan in loans) < MOST_OUT
