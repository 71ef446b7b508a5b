import pytest

from tests.past.days import Days

REGISTER = """tag,name,category,serial,location,custodian,purchased_on,purchase_cost,depreciation_months,RAM
L1,One,Laptop,SN-1,Oslo,Ada Byron,2025-01-01,1200,24,8
L2,Two,Laptop,SN-2,Bergen,,2026-02-01,2400,24,16
"""


@pytest.fixture
def days(empty):
    """Two laptops, imported on 1 March 2026."""
    days = Days(empty)
    days.load(REGISTER)
    return days
