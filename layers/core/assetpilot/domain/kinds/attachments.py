from assetpilot.domain.kind_parts import Computed, Own
from assetpilot.domain.kinds.any_record import ON_OWN_RECORD
from assetpilot.domain.kinds.declaration import ANY_RECORD, Field, Kind
from assetpilot.domain.rules import Invariant

KIND = Kind(
    name="attachments",
    table="attachments",
    noun="attachment",
    fields=(
        *ANY_RECORD,
        Field("name", required=True),
        Field("size", "whole", required=True, edited="never", description="In bytes."),
        Field("shared", "flag", default=False, description="The employee whose record it is may download it."),
        Field("added_by", edited="never"),
        Field("added_at", "moment", required=True, edited="never", is_stamp=True),
        Field("sha256", required=True, edited="never", is_code=True, screen_label="SHA-256"),
        Field("file", edited="never", public=False),
    ),
    computed={
        "download": Computed(
            "text",
            "'/api/attachments/' || {t}.id || '/file'",
            "Its address on this server, to give as a link. No model can read the file.",
            quotes=(),
            is_searched=False,
        ),
    },
    listed=("name", "kind", "record", "size", "shared", "added_by", "added_at", "download"),
    is_named=False,
    has_extra=False,
    in_files=False,
    added_with="uploading a file, on the record's page or with `assetpilot attachments add`",
    # A file may show a price, other people's names or a note about the holder, so it is hidden until it is shared.
    own=Own(
        f"{{t}}.shared AND {ON_OWN_RECORD}",
        ("entity", "record_id", "name", "size", "shared", "added_at", "sha256"),
        computed=("kind", "record", "download"),
        is_written=True,
    ),
    rules=(Invariant("attachment_has_its_file", "conflict", "An attachment's file has been destroyed for good."),),
    subject=lambda attachment, say: f"The file {say('name')} of {say('record_id')}",
)
