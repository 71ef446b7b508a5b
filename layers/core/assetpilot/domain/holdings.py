"""SQL for what a holder is asked about, and what they have said. Several kinds' declarations share it."""

from assetpilot.domain.records import GONE

MAX_TERMS = 4000


def applying_terms(column: str, category: str) -> str:
    """A column of the terms for that category, which take the place of the general ones."""
    return f"""(SELECT applying.{column} FROM terms applying
                WHERE applying.category IS NULL OR category_key(applying.category) = category_key({category})
                ORDER BY applying.category NULLS LAST LIMIT 1)"""


def version_of(text: str) -> str:
    """It follows from the words alone, so terms that are edited and put back are the same version."""
    return f"'v' || left(encode(sha256(convert_to({text}, 'UTF8')), 'hex'), 12)"


def is_held(record: str) -> str:
    """The inventory has the record's person as the holder of its asset."""
    return f"""EXISTS (SELECT FROM assets held WHERE held.id = {record}.asset_id
                           AND held.custodian_id = {record}.person_id AND held.status NOT IN {GONE})"""


def is_open_dispute(said: str) -> str:
    """Of a confirmation. Once the asset has come back, a later loan to the same person does not revive it."""
    return f"""({said}.answer = 'dispute' AND coalesce({said}.resolution, '') = '' AND {is_held(said)}
        AND NOT EXISTS (SELECT FROM checkouts since WHERE since.asset_id = {said}.asset_id
                            AND since.person_id = {said}.person_id AND since.in_at > {said}.answered_at))"""


def is_in_open_round(said: str) -> str:
    return f"""EXISTS (SELECT FROM confirmation_rounds asking
                       WHERE asking.id = {said}.round_id AND asking.status = 'open')"""


def awaits_answer(said: str) -> str:
    return f"({said}.answer = 'no_answer' AND {is_in_open_round(said)} AND {is_held(said)})"
