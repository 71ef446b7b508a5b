"""What a holder's answer about one asset writes. It changes no asset: that is for IT to decide."""

from collections.abc import Sequence

from assetpilot.domain import holding_notices
from assetpilot.domain.clock import Clock
from assetpilot.domain.errors import AssetPilotError
from assetpilot.store.inventory import confirmations, editing
from assetpilot.store.notifying.notices import tell_it
from assetpilot.store.transaction import Row, Transaction


class Holding:
    """An asset in its holder's hands. The asset must be locked, and the transaction not confined."""

    def __init__(self, tx: Transaction, clock: Clock, person_id: int, asset: Row) -> None:
        self._tx, self._clock, self._person_id, self._asset = tx, clock, person_id, asset
        self._said = confirmations.said_of(tx, person_id, asset["id"])
        self.name = holding_notices.named(asset)

    @property
    def is_disputed(self) -> bool:
        return any(each["is_disputed"] for each in self._said)

    def accept(self, terms_version: str | None, notes: str | None) -> str:
        asset = self._asset
        if asset["loan_id"] is None:
            message = f"{self.name} is in your care with no loan, so there is nothing to accept. You can confirm it."
            raise AssetPilotError("not_checked_out", message, tag=asset["tag"])
        if asset["accepted_at"]:
            day = asset["accepted_at"].astimezone(self._clock.zone).date()
            summary = f"You accepted {self.name} on {day}, and that stands."
        else:
            self._require_terms_shown(terms_version)
            values = {"accepted_at": self._clock.now(), "accepted_terms": asset["terms"]}
            editing.update(self._tx, "checkouts", asset["loan_id"], values)
            summary = f"You have accepted {self.name}" + (" on its terms." if asset["terms"] else ".")
            # Whoever accepts an asset has it, which answers an open question and withdraws a dispute.
            if notes or self.is_disputed or any(each["is_open"] for each in self._said):
                self.confirm(notes)
        return summary

    def confirm(self, notes: str | None) -> None:
        if self._record("have", notes) and self._asset["loan_id"]:
            editing.update(self._tx, "checkouts", self._asset["loan_id"], {"confirmed_at": self._clock.now()})

    def dispute(self, notes: str | None) -> str:
        if not self._record("dispute", notes):
            return f"Your dispute of {self.name} is on record already."
        notice = holding_notices.disputed(self._asset["person_name"], self._asset, notes)
        if tell_it(self._tx, notice, self._clock.now()):
            return f"Your dispute of {self.name} is on record, and IT is being told."
        return f"Your dispute of {self.name} is on record for IT to see, though no message goes to them."

    def _record(self, answer: str, notes: str | None) -> bool:
        """In every open round that asks, or else by itself. False if it only repeats what is on record."""
        tx, now = self._tx, self._clock.now()
        asked = [each for each in self._said if each["is_open"]]
        if asked:
            changed = [each["id"] for each in asked if not _repeats(each, answer, notes)]
            if not changed:
                return False
            confirmations.answer_all(tx, changed, answer, notes, now)
        elif any(_repeats(each, answer, notes) for each in self._standing()):
            return False
        else:
            confirmations.add_unasked(tx, self._person_id, self._asset["id"], answer, notes, now)
        confirmations.supersede(tx, [each["id"] for each in self._said if each["is_disputed"] and not each["is_open"]])
        return True

    def _standing(self) -> list[Row]:
        """An open dispute, or else today's answers. To have something on a later day is news."""
        if self.is_disputed:
            return [each for each in self._said if each["is_disputed"]]
        if self._asset["loan_id"] and not self._asset["confirmed_at"]:
            return []
        zone, today = self._clock.zone, self._clock.today()
        latest = self._said[:1]
        return [each for each in latest if each["answered_at"] and each["answered_at"].astimezone(zone).date() == today]

    def _require_terms_shown(self, version: str | None) -> None:
        terms, current = self._asset["terms"], self._asset["terms_version"]
        if terms is None:
            return
        said = confirmations.said_before_this_run(self._tx)
        if said is not None and not _quotes(said, terms):
            why = (
                f"{self.name} comes with terms. Show them to the user word for word, and end your turn. "
                "If they then agree, call again with terms_version."
            )
        elif version is None:
            why = f"{self.name} comes with terms. Read them, and accept with their terms_version."
        elif version != current:
            why = f"the terms of {self.name} have changed since they were shown. Read the new ones on your page."
        else:
            return
        raise AssetPilotError("terms_not_shown", f"Nothing was accepted: {why}", terms=terms, terms_version=current)


def _repeats(said: Row, answer: str, notes: str | None) -> bool:
    """A dispute that IT has resolved is news when it is raised again."""
    stands = said["is_disputed"] if answer == "dispute" else said["answer"] == answer
    return bool(stands) and notes in (None, said["notes"])


def _quotes(said: Sequence[str], terms: str) -> bool:
    """By letters and digits alone, since a model may set the words as a quotation or a list."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    return any(letters(terms) in letters(each) for each in said)
