from assetpilot.domain.kind_parts import (
    Check,
    Own,
    Reverse,
    in_graph,
)
from assetpilot.domain.kinds import people
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.records import Service
from assetpilot.domain.rules import Invariant, not_given_to
from assetpilot.domain.shapes import shape_of
from assetpilot.domain.where import clause

CRITICALITIES = {"critical": (), "high": (), "medium": ("Med", "Moderate", "Normal"), "low": ()}

KIND = Kind(
    name="services",
    table="services",
    noun="service",
    fields=(
        Field("name", required=True, headers=("Service Name", "Service", "metadata.name"), keeps_former=True),
        Field("criticality", "choice", choices=CRITICALITIES, default="medium"),
        Field(
            "owner_id",
            "link",
            to="people",
            verb="owns",
            headers=("Service Owner", "spec.owner"),
            reverse=Reverse(title="Services owned", shape=shape_of(Service)),
        ),
    ),
    has_log_groups=True,
    node_sign=-1,
    computed=in_graph("-{t}.id"),
    order=("criticality", "name.lower"),
    rank=3,
    checks=(
        Check("Services with no owner", [clause("owner", "empty")], rank=8),
        Check(
            "Services that leavers own",
            [clause("owner.retired_on", "not_empty")],
            rank=10,
            is_rare=True,
            description="Each needs another owner.",
            covers=("owner_is_no_leaver",),
        ),
    ),
    before_removing=" Delete them first.",
    file_columns=dict.fromkeys(
        ("metadata_namespace", "spec_depends_on", "spec_dependency_of", "spec_provides_apis", "spec_consumes_apis"), ()
    ),
    own=Own("{t}.owner_id = {me}", ("name", "criticality", "owner_id")),
    rules=(
        Invariant("services_name_key", "conflict", "Another service has this name."),
        not_given_to("owner_is_no_leaver", "owner_id", people.RETIRED),
    ),
)
