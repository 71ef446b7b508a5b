from assetpilot.domain.kinds.declaration import Field, Kind

KIND = Kind(
    name="schedules",
    table="schedules",
    noun="schedule",
    identity=(),
    fields=(
        Field("prompt", "prose", required=True, description="What the agent is asked each time. It can only read."),
        Field(
            "cron",
            required=True,
            description="When, in the inventory's time zone: 0 8 * * mon is Mondays at 8.",
            screen_label="When (cron)",
        ),
        Field("channel", required=True, description="The name of the channel that gets the answer."),
    ),
    has_extra=False,
    in_files=False,
    subject=lambda schedule, say: f"The schedule {say('cron')} for {say('channel')}",
)
