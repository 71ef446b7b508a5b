"""An export of records by their ids."""

from tests.api.answers import data, error


def test_it_takes_as_many_ids_as_can_be_selected_and_no_more(shared):
    def exported(ids):
        return shared.post("/api/exports/assets?format=json&fields=id&sort=-id", json={"ids": ids})

    absent = list(range(10**6, 10**6 + 9_998))
    assert data(exported([2, 5, *absent])) == [{"id": 5}, {"id": 2}]
    error(exported([1, 2, 5, *absent]), 422, "invalid_input")
    error(exported([]), 422, "invalid_input")
