from loans import Loan

FREE_DAYS = 2


def fine(loan: Loan, today: int) -> int:
    late = today - loan.due
    if late <= FREE_DAYS:
        return 0
    return min(50 * late, 1000)
