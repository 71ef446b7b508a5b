from assetpilot.domain.holdings import MAX_TERMS, applying_terms
from assetpilot.domain.kind_parts import Own, Screen
from assetpilot.domain.kinds.declaration import Field, Kind
from assetpilot.domain.rules import Invariant

_OF_THEIR_LOANS = f"""{{t}}.id IN (
    SELECT {applying_terms("id", "lent.category")} FROM checkouts loan JOIN assets lent ON lent.id = loan.asset_id
    WHERE loan.person_id = {{me}} AND loan.in_at IS NULL)"""

KIND = Kind(
    name="terms",
    table="terms",
    noun="set of terms",
    plural="sets of terms",
    fields=(
        Field("name", required=True),
        Field(
            "category",
            is_suggested=True,
            description="Of assets. Blank for the general terms, which apply where a category has none.",
        ),
        Field("text", "prose", required=True, description=f"What a holder accepts. At most {MAX_TERMS:,} characters."),
    ),
    screen=Screen(plural="terms"),
    is_named=False,
    has_extra=False,
    in_files=False,
    is_setting=True,
    admin_only=True,
    own=Own(_OF_THEIR_LOANS, ("name", "category", "text")),
    rules=(
        Invariant(
            "terms_category_key",
            "conflict",
            "There is one general set of terms, and one for each category. Change the one that exists.",
        ),
        Invariant(
            "terms_fit_a_message",
            "invalid_input",
            f"Give 1 to {MAX_TERMS:,} characters, so that a message can show the terms whole.",
            field="text",
        ),
    ),
)
