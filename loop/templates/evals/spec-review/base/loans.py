from dataclasses import dataclass


@dataclass
class Loan:
    tool: str
    member: int
    due: int  # a day's number
    renewals: int = 0
    returned: bool = False
