from assetpilot.domain.kinds.declaration import Field, Kind

KIND = Kind(
    name="field_types",
    table="field_types",
    noun="field type",
    identity=("of_kind", "field"),
    fields=(
        Field("of_kind", required=True, description="Such as assets."),
        Field("field", required=True, description="The custom field's name."),
        Field(
            "type",
            "choice",
            choices=dict.fromkeys(("text", "number", "date", "version", "boolean", "secret"), ()),
            required=True,
            description="A secret is neither stored nor shown. Any other type says that the field is no secret.",
        ),
        Field("declared_by", edited="never"),
    ),
    is_named=False,
    has_extra=False,
    in_files=False,
    admin_only=True,
)
