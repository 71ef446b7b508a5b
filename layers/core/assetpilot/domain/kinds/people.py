from assetpilot.domain.kinds.declaration import Field, Kind

KIND = Kind(
    name="people",
    table="people",
    noun="person",
    plural="people",
    fields=(
        Field("name", required=True, headers=("Full Name", "Display Name")),
        Field("email", headers=("Email Address", "Mail")),
        Field("username", headers=("Login",)),
        Field("department", headers=("Dept",)),
        Field("retired_on", "day", description="Null brings a retired person back."),
        Field("manager_id", "link", to="people", is_history=True, headers=("Reports To",)),
    ),
    retired=lambda person, today: {"retired_on": person["retired_on"] or today},
    harm=lambda before, after: "retired" if after.get("retired_on") and not before["retired_on"] else None,
    before_removing="The tool offboard_person hands them over.",
    constraints={
        "people_email_key": ("conflict", "Another person has this email."),
        "people_username_key": ("conflict", "Another person has this username."),
        "leaver_holds_nothing": ("in_use", None),
        "holder_is_not_retired": ("not_available", None),
    },
)
