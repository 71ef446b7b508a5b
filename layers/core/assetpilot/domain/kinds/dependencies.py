from assetpilot.domain import quorums
from assetpilot.domain.kind_parts import (
    Check,
    Computed,
    Screen,
)
from assetpilot.domain.kinds.declaration import Field, Kind, Repeats, Say, State
from assetpilot.domain.rules import Invariant
from assetpilot.domain.where import clause

KINDS = {"depends_on": ("Depends", "Needs", "Uses"), "runs_on": ("Hosted On",)}
NODE_TYPES: dict[str, tuple[str, ...]] = {"asset": (), "service": ()}
_SOURCE = "What needs the target: an asset's tag, serial or name, or a service's name."
_SHORTFALL = Computed(
    "text", quorums.QUORUM_FITS_GROUP.fault, "That its group has fewer members than must be up.", is_searched=False
)


def ends(dependency: State, say: Say) -> list[str]:
    return [say(f"{end}_{'asset' if dependency[end] > 0 else 'service'}_id") for end in ("source", "target")]


def _subject(dependency: State, say: Say) -> str:
    group = f' in the group "{dependency["group_name"]}"' if dependency["group_name"] else ""
    return f"The dependency of {' on '.join(ends(dependency, say))}{group}"


def _computed_end(end: str) -> dict[str, Computed]:
    def either(column: str) -> str:
        return f"""coalesce((SELECT {column} FROM assets WHERE id = {{t}}.{end}_asset_id),
                            (SELECT name FROM services WHERE id = {{t}}.{end}_service_id))"""

    links = (f"{end}_asset_id", f"{end}_service_id")
    return {
        end: Computed("node", either("tag"), "An asset's tag or a service's name.", names_from=links),
        f"{end}_name": Computed("text", either("name"), f"The {end}'s name.", names_from=links),
        f"{end}_type": Computed(
            "text",
            f"CASE WHEN {{t}}.{end} > 0 THEN 'asset' ELSE 'service' END",
            "asset or service.",
            choices=tuple(NODE_TYPES),
        ),
    }


KIND = Kind(
    name="dependencies",
    table="dependencies",
    noun="dependency",
    plural="dependencies",
    identity=("source", "target", "group_name"),
    fields=(
        Field("source", required=True, stored=False, edited="when new", description=_SOURCE, names_node=True),
        Field("target", required=True, stored=False, edited="when new", headers=("Depends On",), names_node=True),
        Field("source_type", "choice", choices=NODE_TYPES, stored=False, edited="when new"),
        Field("target_type", "choice", choices=NODE_TYPES, stored=False, edited="when new"),
        Field("source_asset_id", "link", to="assets", is_history=True, public=False),
        Field("target_asset_id", "link", to="assets", is_history=True, public=False),
        # Dropping a service's dependencies with it would silently change what every impact analysis says.
        Field("source_service_id", "link", to="services", verb="takes part in", public=False),
        Field("target_service_id", "link", to="services", verb="takes part in", public=False),
        Field("kind", "choice", choices=KINDS, default="depends_on"),
        Field("group_name", alias="group", headers=("Redundancy Group",), is_suggested=True),
        Field(
            "min_up",
            "whole",
            bounds=(1, 10_000),
            label="members needed",
            description="Set for the whole group.",
            screen_label="Least that must be up",
        ),
    ),
    listed=("source", "source_name", "target", "target_name", "kind", "group", "min_up"),
    computed=_computed_end("source") | _computed_end("target") | {"breaks_rule": _SHORTFALL},
    checks=(
        Check(
            "Members of groups that are too small",
            [clause("breaks_rule", "not_empty")],
            is_rare=True,
            description="More of the group must be up than it has. Add members, or lower the number.",
            covers=(quorums.QUORUM_FITS_GROUP.name,),
        ),
    ),
    screen=Screen(titles=("{source_name} needs {target_name}",)),
    file_values={
        "source": "coalesce(source_asset.tag, source_service.name)",
        "target": "coalesce(target_asset.tag, target_service.name)",
        "min_up": "whole_group.min_up",
    },
    file_joins="""
        LEFT JOIN assets source_asset ON source_asset.id = t.source_asset_id
        LEFT JOIN services source_service ON source_service.id = t.source_service_id
        LEFT JOIN assets target_asset ON target_asset.id = t.target_asset_id
        LEFT JOIN services target_service ON target_service.id = t.target_service_id
        LEFT JOIN (SELECT source, group_name, max(min_up) AS min_up FROM dependencies
                   WHERE group_name IS NOT NULL GROUP BY source, group_name) whole_group
            ON (whole_group.source, whole_group.group_name) = (t.source, t.group_name)""",
    has_extra=False,
    file_columns={"parent": ("Parent Name",), "child": ("Child Name",)},
    file_needs=(("source", "parent"), ("target", "child")),
    is_mirrored=True,
    label=lambda dependency, say: " needs ".join(ends(dependency, say)),
    rules=(
        Invariant("one_edge", "conflict", "This dependency exists already."),
        Invariant("one_source", "invalid_input", "A dependency's source is either an asset or a service."),
        Invariant("one_target", "invalid_input", "A dependency's target is either an asset or a service."),
        Invariant("no_self_dependency", "invalid_input", "Nothing can depend on itself."),
        Invariant("min_up_needs_group", "invalid_input", "It needs a group.", field="min_up"),
        quorums.MEMBER_TAKES_QUORUM,
        quorums.QUORUM_OUTLASTS_MEMBER,
        quorums.QUORUM_FITS_GROUP,
    ),
    repeats=Repeats(("source_asset_id", "source_service_id", "target_asset_id", "target_service_id", "group_name")),
    subject=_subject,
)
