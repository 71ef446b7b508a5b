import pytest
from pydantic import ValidationError

from assetpilot.settings import FromEnvironment


class Sample(FromEnvironment):
    variable_prefix = "SAMPLE_"

    port: int = 1
    host: str = "here"
    user: str = "nobody"


def test_a_given_value_wins_over_a_variable_of_any_case_and_an_empty_one_is_unset(monkeypatch):
    for name, value in {"sample_Port": "2", "SAMPLE_HOST": "", "SAMPLE_USER": "ada", "HOST": "there"}.items():
        monkeypatch.setenv(name, value)

    assert Sample().model_dump() == {"port": 2, "host": "here", "user": "ada"}
    assert Sample(user="bo").user == "bo"


def test_a_misspelt_name_is_refused():
    with pytest.raises(ValidationError, match="prot"):
        Sample(prot=2)
