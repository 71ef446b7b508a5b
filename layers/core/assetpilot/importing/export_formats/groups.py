"""Groups and their totals as the rows of a file, in which no column mixes currencies."""

from assetpilot.inventory.totals import Groups, Total
from assetpilot.store.transaction import Row


def groups_as_table(groups: Groups) -> tuple[dict[str, str], list[Row]]:
    """The type of each column, and the rows."""
    types = {name: column.type for name, column in groups.by.items()} | {"count": "number"}
    rows = [{name: group[name] for name in types} for group in groups.rows]
    for total in groups.totals:
        title = f"{total.aggregate} of {total.name}"
        if len(total.currencies) > 1:
            for currency in total.currencies:
                types[f"{title} ({currency})"] = "number"
                for row, group in zip(rows, groups.rows, strict=True):
                    row[f"{title} ({currency})"] = _by_currency(group, total).get(currency)
            continue
        types[title] = total.column.type
        for row, group in zip(rows, groups.rows, strict=True):
            row[title] = group[total.aggregate][total.name]
        if total.names_currency:
            types[f"currency of {total.name}"] = "text"
            for row in rows:
                row[f"currency of {total.name}"] = total.currencies[0]
    return types, rows


def _by_currency(group: Row, total: Total) -> Row:
    totals: Row = group[f"{total.aggregate}_by_currency"][total.name]
    return totals
