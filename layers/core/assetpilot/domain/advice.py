"""Advice that names a flag, a tool or a setting, as a model, the terminal and an HTTP client are given it.

The web UI words each of these codes in the terms of its screens. Clients know the codes, so none is renamed.
"""

ADVICE = {
    # Imports and syncs.
    "map_column": " If so, give --map '{column}={name}'.",
    "name_column": " Say which with --map 'COLUMN=FIELD'.",
    "map_value": " Say which with --map-value '{name}:LABEL=VALUE'.",
    "choose_date_order": " Say which with --date-order dmy or mdy.",
    "choose_sheets": " See --sheet and --all-sheets.",
    "drop_needs_consent": ", so it needs --confirm or --force",
    "consent_to_drop": " If they have really gone, give --force.",
    "take_old_file": " If the file is right, give --resolve source.",
    # Searches.
    "list_fields": " describe_inventory lists them all.",
    "find_ids": " {name} gives the ids.",
    "use_contains": " The op contains takes them too.",
    "filter_on_one_field": " For an exact count, use where on one field.",
    "read_other_kind": ": call get_{name} for it",
    # Writes.
    "read_again": " Read it again, and repeat your edit.",
    "own_tools": "{tools}",
    "change_custodian": ", which update_records changes",
    "settle_category": " The category decides, and an admin can say which it is with a record of category_types.",
    "plan_again": " plan_maintenance gives safe waves.",
    "offboard": " Any device that they hold is to be collected. The tool offboard_person hands over the rest.",
    "see_change": " (change {name})",
    # Runs.
    "configure_model": (
        " Set ANTHROPIC_API_KEY, send your own key, run one on this machine (--local), "
        "or use the scripted model (mock)."
    ),
    "bring_key": "Without a token you can play a replay, or {how}.",
    "start_conversation": " Leave conversation_id out to start one.",
    "do_not_retry": ", so it was not made. Do not try it another way",
    # Any limit that an admin can change.
    "see_setting": " ({name})",
}
