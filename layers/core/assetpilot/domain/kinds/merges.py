from assetpilot.domain.kinds.declaration import Field, Kind

KIND = Kind(
    name="merges",
    table="merges",
    noun="merge",
    identity=("dropped",),
    fields=(
        Field("dropped", edited="never"),
        Field("kept", edited="never"),
        Field("entity", edited="never", description="The table of the two records."),
        Field("dropped_record", "whole", edited="never"),
        Field("kept_record", "whole", edited="never"),
    ),
    is_named=False,
    has_extra=False,
    operations="merge_records",
    in_files=False,
    sentence=lambda before, after, subject, say: f"{subject} was merged into {after['kept']}.",
)
