from loans import Loan


def overdue(loans: list[Loan], today: int) -> list[Loan]:
    loans[:] = [loan for loan in loans if not loan.returned]
    return sorted((loan for loan in loans if loan.due < today), key=lambda loan: loan.due)
