"""What PostgreSQL would do with a join to a primary key, and cannot with a table as it stood, which has none."""

import re
from collections.abc import Collection

_TO_KEY = re.compile(r"LEFT JOIN (\w+) (\w+) ON \2\.id = \w+\.\w+\b(?!\s*(?:AND|OR)\b)")


def without_unused_joins(sql: str) -> str:
    # The last goes first, since it may be all that uses an earlier one.
    for join in reversed(list(_TO_KEY.finditer(sql))):
        shorter = sql.replace(join[0], "")
        if not re.search(rf"\b{join[2]}\b", shorter):
            sql = shorter
    return sql


def with_keys_known(sql: str, tables: Collection[str]) -> str:
    """These tables are then read once and whole. Otherwise each record that links to one looks it up anew."""

    def keyed(join: re.Match[str]) -> str:
        if join[1] not in tables:
            return join[0]
        return join[0].replace(f"JOIN {join[1]} ", f"JOIN (SELECT DISTINCT ON (id) * FROM {join[1]}) ")

    return _TO_KEY.sub(keyed, sql)
