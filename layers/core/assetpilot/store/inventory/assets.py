"""Reading assets."""

from dataclasses import dataclass
from datetime import date

from assetpilot.domain.categories import fold_spellings, same_category
from assetpilot.domain.log_groups import named_in
from assetpilot.domain.records import Asset, AssetDetail, AssetStatus, Bounded
from assetpilot.store.inventory import checkouts, graph, maintenance, sightings
from assetpilot.store.inventory.claims import claims_of
from assetpilot.store.inventory.references import ASSET, missing, unknown_value
from assetpilot.store.query import Conditions, containing, page_of, person_json, within, without_accents
from assetpilot.store.secrecy import searchable_assets, shown
from assetpilot.store.transaction import Transaction

_OPEN_CHECKOUT = "FROM checkouts c WHERE c.asset_id = a.id AND c.in_at IS NULL"


@dataclass(frozen=True)
class AssetFilter:
    words: str | None = None
    """Each word appears in the tag, name, serial, manufacturer, model or category."""
    identifier: str | None = None
    """The text appears in the tag, name or serial."""
    category: str | None = None
    status: AssetStatus | None = None
    location_id: int | None = None
    custodian_id: int | None = None
    warranty_from: date | None = None
    warranty_before: date | None = None
    overdue: bool | None = None
    ids: list[int] | None = None


def list_assets(tx: Transaction, wanted: AssetFilter, today: date, limit: int, offset: int = 0) -> Bounded[Asset]:
    page = page_of(tx, _columns(today), "assets a", conditions(tx, wanted, today), "tag", limit, offset)
    return Bounded[Asset].model_validate({"total": page["total"], "items": shown(tx, "assets", page["items"])})


def assets_after(
    tx: Transaction, wanted: AssetFilter, today: date, limit: int, tag: str | None
) -> tuple[Bounded[Asset], bool]:
    """The page that follows a tag, and whether another follows it. Writes between pages cannot shift it."""
    where = conditions(tx, wanted, today)
    counting, filters = f"SELECT count(*) FROM assets a WHERE {where}", dict(where.params)
    where.add("tag > :after", after=tag)
    rows = tx.rows(
        f"SELECT {_columns(today)} FROM assets a WHERE {where} ORDER BY tag LIMIT {limit + 1:d}",
        **where.params,
    )
    # A first page that holds every match spares a second search.
    total = len(rows) if tag is None and len(rows) <= limit else tx.value(counting, **filters)
    items = shown(tx, "assets", rows[:limit])
    return Bounded[Asset].model_validate({"total": total, "items": items}), len(rows) > limit


def get_asset(tx: Transaction, asset_id: int, today: date) -> Asset:
    row = tx.row(f"SELECT {_columns(today)} FROM assets a WHERE id = :id", id=asset_id)
    if row is None:
        raise missing(ASSET, asset_id)
    return Asset(**shown(tx, "assets", [row])[0])


def asset_detail(tx: Transaction, asset_id: int, today: date, limit: int, offset: int = 0) -> AssetDetail:
    asset = get_asset(tx, asset_id, today)
    return AssetDetail(
        **claims_of(tx, "asset_id", asset_id, today, limit, offset),
        **dict(asset),
        **dict(graph.links(tx, asset_id, limit, offset)),
        open_checkout=checkouts.open_checkout(tx, asset_id),
        maintenance=maintenance.tasks_of(tx, asset_id, limit, offset),
        log_groups=named_in(asset.extra),
        sources=sightings.of_asset(tx, asset_id),
    )


def in_location(tx: Transaction, location_id: int) -> list[int]:
    """Those that are there or within it, and are neither retired nor lost. What something needs comes first."""
    found = tx.value(
        f"""SELECT json_agg(id ORDER BY NOT EXISTS (SELECT FROM dependencies WHERE target = a.id), id) FROM assets a
            WHERE {within("location_id", ":location")} AND status NOT IN ('retired', 'lost')""",
        location=location_id,
    )
    return found or []


def lock_assets(tx: Transaction, asset_ids: list[int]) -> None:
    """Wait for other writers of these assets. Always in id order, so that two writers cannot deadlock."""
    tx.execute("SELECT FROM assets WHERE id = ANY (:ids) ORDER BY id FOR NO KEY UPDATE", ids=asset_ids)


def conditions(tx: Transaction, wanted: AssetFilter, today: date) -> Conditions:
    where = Conditions()
    searchable = searchable_assets(tx) if wanted.words or wanted.identifier else ""
    for number, word in enumerate((wanted.words or "").split()):
        where.add(without_accents(searchable, f":word{number}"), **{f"word{number}": containing(word)})
    if wanted.identifier:
        columns = " OR ".join(without_accents(f"a.{column}", ":text") for column in ("tag", "name", "serial"))
        where.add(f"{without_accents(searchable, ':text')} AND ({columns})", text=containing(wanted.identifier))
    if wanted.category:
        where.add("a.category = ANY (:spellings)", spellings=_spellings(tx, wanted.category))
    where.add("a.id = ANY (:ids)", ids=wanted.ids)
    where.add("a.status = :status", status=wanted.status)
    where.add(within("a.location_id", ":location"), location=wanted.location_id)
    where.add("a.custodian_id = :custodian", custodian=wanted.custodian_id)
    where.add("a.warranty_until >= :warranty_from", warranty_from=wanted.warranty_from)
    where.add("a.warranty_until < :warranty_before", warranty_before=wanted.warranty_before)
    if wanted.overdue is not None:
        negation = "" if wanted.overdue else "NOT"
        where.add(f"{negation} EXISTS (SELECT {_OPEN_CHECKOUT} AND c.due_on < :today)", today=today)
    return where


def categories(tx: Transaction) -> list[str]:
    """Hops through the index from one category to the next, where DISTINCT would read every asset."""
    return tx.column("""
        WITH RECURSIVE known (category) AS (
            SELECT min(category) FROM assets
            UNION ALL
            SELECT (SELECT min(category) FROM assets WHERE category > known.category)
            FROM known WHERE category IS NOT NULL
        ) SELECT category FROM known WHERE category IS NOT NULL""")


def category_counts(tx: Transaction) -> dict[str, int]:
    rows = tx.rows("SELECT category, count(*) FROM assets WHERE category IS NOT NULL GROUP BY category")
    return {row["category"]: row["count"] for row in rows}


def _spellings(tx: Transaction, category: str) -> list[str]:
    known = categories(tx)
    if spellings := [each for each in known if same_category(each, category)]:
        return spellings
    names = sorted(fold_spellings(dict.fromkeys(known, 1)))
    raise unknown_value("category", category, names, len(names))


def _columns(today: date) -> str:
    return f"""
        a.id, a.tag, a.name, a.category, a.status, a.serial, a.manufacturer, a.model,
        a.purchased_on, a.purchase_cost, a.warranty_until, a.notes, a.extra,
        a.supplier, a.order_number, a.depreciation_months,
        book_value(a.purchase_cost, a.purchased_on, a.depreciation_months, date '{today:%Y-%m-%d}') AS book_value,
        (SELECT json_build_object('id', id, 'tag', tag, 'name', name) FROM assets WHERE id = a.parent_id) AS parent,
        (SELECT json_build_object('id', id, 'name', name) FROM locations WHERE id = a.location_id) AS location,
        {person_json("a.custodian_id")} AS custodian,
        (SELECT due_on {_OPEN_CHECKOUT}) AS due_on,
        greatest((SELECT date '{today:%Y-%m-%d}' - due_on {_OPEN_CHECKOUT}), 0) AS days_overdue"""
