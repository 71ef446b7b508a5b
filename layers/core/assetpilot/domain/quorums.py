"""The rules of a redundancy group. Its quorum is `min_up`, which each member carries. The largest one counts."""

from assetpilot.domain.rules import After, Consequence, Policy

_SOURCE_NAME = """coalesce((SELECT name FROM assets WHERE id = {t}.source_asset_id),
                           (SELECT name FROM services WHERE id = {t}.source_service_id))"""
# A merge may have given the group another source.
_GROUP_LEFT = """(coalesce(heir_of('assets', CAST(before ->> 'source_asset_id' AS integer)),
                           -heir_of('services', CAST(before ->> 'source_service_id' AS integer))),
                  lower(before ->> 'group_name'))"""
# Only a few are read, since this is asked for each member that goes, and all but old groups carry one number.
_ONE_THAT_STAYS = f"""(SELECT id FROM (SELECT id, min_up FROM dependencies WHERE group_name IS NOT NULL
                                           AND (source, lower(group_name)) = {_GROUP_LEFT} LIMIT 100) staying
                       ORDER BY min_up DESC NULLS LAST, id LIMIT 1)"""
# A member that only takes over the group's number makes nothing worse, so a short group can be filled one by one.
_BRINGS_ITS_NUMBER = """CAST(after ->> 'min_up' AS integer) > 1 AND NOT EXISTS (
    SELECT FROM dependencies older
    WHERE older.source = CAST(after ->> 'source' AS integer) AND older.group_name IS NOT NULL
        AND lower(older.group_name) = lower(after ->> 'group_name')
        AND older.id < entity_id AND older.min_up >= CAST(after ->> 'min_up' AS integer))"""

MEMBER_TAKES_QUORUM = Consequence(
    "member_takes_quorum",
    (After("group_name", "new IS NOT NULL"), After("source", "after ->> 'group_name' IS NOT NULL")),
    "UPDATE {table} {t} SET min_up = standing.min_up FROM standing"
    " WHERE {t}.id = ANY (standing.joiners) AND {t}.min_up IS DISTINCT FROM standing.min_up",
    steps={
        "joined": """SELECT source, group_name, array_agg(id) AS joiners FROM dependencies
                     WHERE id = ANY (:ids) AND group_name IS NOT NULL GROUP BY source, group_name""",
        "standing": """SELECT joiners, min_up FROM joined, LATERAL (
                           SELECT max(min_up) AS min_up FROM dependencies member
                           WHERE (member.source, member.group_name) = (joined.source, joined.group_name)
                               AND member.id NOT IN (SELECT unnest(joiners))) others
                       WHERE min_up IS NOT NULL""",
    },
    is_judged=False,
    in_undo="always",
)

# Earlier releases stored the number on only some members.
QUORUM_OUTLASTS_MEMBER = Consequence(
    "quorum_outlasts_member",
    (After("group_name", "CAST(before ->> 'min_up' AS integer) > 1"),),
    """UPDATE {table} {t} SET min_up = gone.min_up FROM gone
       WHERE {t}.group_name IS NOT NULL AND ({t}.source, lower({t}.group_name)) = (gone.source, gone.name)
           AND NOT EXISTS (SELECT FROM dependencies member WHERE member.min_up IS NOT NULL
                           AND (member.source, lower(member.group_name)) = (gone.source, gone.name))""",
    steps={
        "gone": """SELECT CAST(before ->> 'source' AS integer) AS source, lower(before ->> 'group_name') AS name,
                          max(CAST(before ->> 'min_up' AS integer)) AS min_up
                   FROM written GROUP BY 1, 2""",
    },
    in_undo="for later writes",
)

QUORUM_FITS_GROUP = Policy(
    "quorum_fits_group",
    (
        After("min_up", f"CAST(new AS integer) > coalesce(CAST(old AS integer), 1) AND {_BRINGS_ITS_NUMBER}"),
        After("group_name", _BRINGS_ITS_NUMBER),
        After("group_name", "old IS NOT NULL", judges=_ONE_THAT_STAYS),
    ),
    f"""(SELECT 'The group "' || {{t}}.group_name || '" of ' || {_SOURCE_NAME} || ' has too few members: '
                || {{t}}.min_up || ' must be up, of ' || count(*) || '.'
         FROM (SELECT FROM dependencies member
               WHERE member.source = {{t}}.source AND member.group_name = {{t}}.group_name AND {{t}}.min_up > 1
               LIMIT {{t}}.min_up) members
         HAVING {{t}}.min_up > 1 AND count(*) < {{t}}.min_up)""",
    code="conflict",
    advice=" Add members first, or lower the number that must be up.",
)
