"""Reads a time that has passed, for the kinds that record events."""

from datetime import timedelta

from assetpilot.domain.windows import in_utc
from assetpilot.inventory.edit import Edit, WriteContext

CLOCK_SKEW = timedelta(minutes=5)


def settle_moment(context: WriteContext, edit: Edit, column: str) -> None:
    if edit[column] is None:
        edit.columns[column] = context.clock.now()
    elif column in edit.columns:
        try:
            edit.columns[column] = in_utc(edit[column], context.clock.zone)
        except ValueError as fault:
            raise edit.refusal("invalid_input", f"{fault}.", column) from None
        if edit[column] > context.clock.now() + CLOCK_SKEW:
            raise edit.refusal(
                "invalid_input", f"It lies in the future. Without an offset it is in {context.clock.zone}.", column
            )
