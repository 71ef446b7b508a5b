"""Which tables a statement reads, whether by name or through a function."""

import re

from assetpilot.store.transaction import Transaction

# The engine writes these statements itself, and passes every name and value of a user's as a parameter.
_TEXT = r"'[^']*'"
_READ = re.compile(rf"{_TEXT}|(?:\bFROM|\bJOIN|,)[\s(]+([a-z_0-9]+)\b(?![.(])")
_CALL = re.compile(rf"{_TEXT}|\b([a-z_0-9]+)\(")
_BRACKET = re.compile(rf"{_TEXT}|[()]")

# What is hidden today is hidden on every day, and the trail is its own history.
_OF_EVERY_DAY = {"field_secrecy", "secret_shapes", "secrets_spotted", "audit_log", "change_sets"}


class Catalogue:
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        tables, functions = tx.value(
            """SELECT json_build_array(
                   (SELECT json_object_agg(relname, tgname IS NOT NULL)
                    FROM pg_class c LEFT JOIN pg_trigger ON tgrelid = c.oid AND tgname = 'audit_insert'
                    WHERE relnamespace = CAST('public' AS regnamespace) AND relkind IN ('r', 'p', 'v', 'm')),
                   (SELECT json_agg(proname) FROM pg_proc JOIN pg_language l ON l.oid = prolang
                    WHERE pronamespace = CAST('public' AS regnamespace) AND provolatile <> 'i' AND lanname <> 'c'))"""
        )
        self._is_audited: dict[str, bool] = tables
        self._functions = set(functions)
        self._bodies: dict[str, tuple[list[str], str] | None] = {}

    def audited_in(self, sql: str) -> list[str]:
        return [table for table in self._tables_in(sql) if self._is_audited[table]]

    def without_history_in(self, sql: str) -> list[str]:
        """The tables and views that the trail does not cover, and the functions whose reading cannot be seen."""
        called = [name for name in _CALL.findall(sql) if name in self._functions and not self._body_of(name)]
        return [table for table in self._tables_in(sql) if not self._is_audited[table]] + called

    def spelt_out(self, sql: str) -> str:
        """With the body of each function that reads a table in place of its call, since a function is bound to it."""
        for call in _CALL.finditer(sql):
            if call[1] in self._functions and (found := self._body_of(call[1])) and self._tables_in(found[1]):
                names, body = found
                end = _closing_bracket(sql, call.end())
                arguments = self.spelt_out(sql[call.end() : end])
                given = f" FROM (SELECT {arguments}) {call[1]} ({', '.join(names)})" if names else ""
                return f"{sql[: call.start()]}(SELECT {body}{given}){self.spelt_out(sql[end + 1 :])}"
        return sql

    def _tables_in(self, sql: str) -> list[str]:
        named = dict.fromkeys(_READ.findall(sql))
        return [name for name in named if name in self._is_audited and name not in _OF_EVERY_DAY]

    def _body_of(self, function: str) -> tuple[list[str], str] | None:
        """The names of its arguments, and its expression. None unless it is one function of one SQL expression."""
        if function not in self._bodies:
            self._bodies[function] = None
            found = self._tx.rows(
                """SELECT proargnames AS names, pg_get_function_sqlbody(oid) AS body FROM pg_proc
                   WHERE proname = :name AND pronamespace = CAST('public' AS regnamespace)""",
                name=function,
            )
            if len(found) == 1 and (body := found[0]["body"] or "").startswith("RETURN "):
                self._bodies[function] = (found[0]["names"] or [], self.spelt_out(body.removeprefix("RETURN ")))
        return self._bodies[function]


def _closing_bracket(sql: str, start: int) -> int:
    depth = 1
    for found in _BRACKET.finditer(sql, start):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if depth == 0:
            return found.start()
    raise ValueError("A call has no closing bracket")
