from loans import Loan


def renew(loan: Loan, today: int) -> None:
    if loan.returned or loan.renewals >= 2:
        raise ValueError(f"{loan.tool} cannot be renewed")
    loan.due += 7
    loan.renewals += 1
