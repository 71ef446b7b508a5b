import pytest

from assetpilot.domain.categories import fold_spellings, same_category


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Laptop", "LAPTOPS", True),
        ("Switch", "switches", True),
        ("Accessory", "Accessories", True),
        ("License", "licenses", True),
        ("UPS", "UPSs", True),
        ("Écran", "ÉCRANS", True),
        ("Laptop", "Lap", False),
        ("Phone", "Headphones", False),
        ("Plan", "Planes", False),
    ],
)
def test_case_and_plurals_do_not_matter(one, other, same):
    assert same_category(one, other) is same
    assert same_category(other, one) is same


def test_spellings_add_up_under_the_commonest():
    counts = {"laptop": 1, "Laptops": 5, "LAPTOP": 2, "Switches": 1, "Switch": 3, "UPS": 4}
    assert fold_spellings(counts) == {"Laptops": 8, "Switch": 4, "UPS": 4}


def test_a_category_named_s_is_not_the_plural_of_none():
    assert fold_spellings({"": 3, "S": 2}) == {"": 3, "S": 2}
