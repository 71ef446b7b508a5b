"""Bytes that are no text are refused, rather than read as other text."""

import pytest


@pytest.mark.parametrize("route", ["assets?q=", "people?department=", "nodes?q=", "audit?actor="])
def test_a_query_that_is_not_utf8_is_refused(shared, route):
    statuses = [shared.get(f"/api/{route}{value}").status_code for value in ("%ED%A0%80", "caf%E9", "caf%C3%A9")]
    assert statuses == [422, 422, 200]


def test_a_version_that_is_not_text_is_refused(shared):
    answer = shared.patch("/api/assets/9", json={"version": "*"}, headers={"If-Match": b"\xed\xa0\x80"})
    assert answer.status_code == 422
