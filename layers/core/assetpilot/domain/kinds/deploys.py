from assetpilot.domain.kind_parts import (
    Screen,
)
from assetpilot.domain.kinds.declaration import Field, Kind

KIND = Kind(
    name="deploys",
    table="deploys",
    noun="deploy",
    identity=("node", "deployed_at"),
    fields=(
        Field("node", required=True, description="The service or asset that changed.", names_node=True),
        Field("release", description="Its version or commit."),
        Field("deployed_at", "moment", is_stamp=True, description="By default now."),
        Field("notes", "prose"),
        Field("graph_node", "whole", public=False),
    ),
    is_named=False,
    screen=Screen(titles=("{node}, {deployed_at}",)),
    has_extra=False,
    in_files=False,
    subject=lambda deploy, say: f"A deploy to {deploy['node']}",
)
