import pytest


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1299.99 * 14", "18199.86"),
        ("2 + 3 * 2^10", "3074"),
        ("2**200", str(2**200)),
        ("1 / 3", "0." + "3" * 28),
        ("-7 // 2 + -7 % 2", "-3"),
        ("round(2.675, 2) + max(1, sqrt(16)) - abs(-1)", "5.68"),
        ("-0.0", "0"),
    ],
)
def test_arithmetic_is_decimal(shared, expression, result):
    assert shared.data("calculator", expression=expression)["result"] == result


@pytest.mark.parametrize(
    ("expression", "code"),
    [
        *((each, "guardrail_blocked") for each in ("9**9**9", "1e999", "open('x')", "(1).real", "'a' * 9", "1 << 99")),
        *((each, "invalid_input") for each in ("1/0", "0**-1", "sqrt(-1)", "2 +", "max(1,000)", "min()", "(" * 250)),
    ],
)
def test_anything_else_is_refused(shared, expression, code):
    assert shared.error("calculator", expression=expression)["code"] == code
