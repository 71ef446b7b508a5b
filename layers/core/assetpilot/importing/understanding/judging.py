"""Which field each column is, by its header's words and by its values. In doubt, it is none."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from assetpilot.domain.fields import EXTRA_PREFIX
from assetpilot.domain.keys import name_key
from assetpilot.domain.kinds.checkouts import BORROWER_COLUMNS
from assetpilot.domain.money import CODES
from assetpilot.importing.headers.columns import VAGUE_ALIASES, spelling_key
from assetpilot.importing.headers.currencies import sign_in
from assetpilot.importing.headers.senses import SENSES, Sense
from assetpilot.importing.headers.words import is_price, meanings_among, meanings_of
from assetpilot.importing.options import FILE_KINDS, HISTORY_KINDS
from assetpilot.importing.understanding.contents import LONGEST_NAME, Sample, is_choice
from assetpilot.importing.understanding.periods import periods_in

MOST_JUDGED = 200
_OWNER = {"owner", "responsible"}
_NOT_THE_ASSET = {"other_subject", "warranty", "licence", "contract", "order", "user", "employee", "os", "repair"}
_GIVEN_BY = {
    "custodian": (
        "custodian",
        "custodian_email",
        "custodian_username",
        "custodian_upn",
        "custodian_last_name",
        "custodian_employee_number",
    ),
    "warranty_until": ("warranty_until", "warranty_months"),
}


@dataclass
class Judgement:
    """Columns are given by their places."""

    read: dict[str, int]
    by_words: set[str] = field(default_factory=set)
    """The fields that no listed header gives."""
    vague: set[str] = field(default_factory=set)
    """The fields that are no evidence of the file's kind."""
    proposed: dict[int, str] = field(default_factory=dict)
    """Columns that are not read, and the field that each may be."""


def giving(field: str) -> tuple[str, ...]:
    """The columns of a file from which the field can be had."""
    return _GIVEN_BY.get(field, (field,))


def judge(
    header: Sequence[str], sample: Sample, kind: str, declared: Mapping[str, int], settled: Collection[int] = ()
) -> Judgement:
    """`declared` has the fields whose headers are listed. The `settled` columns are left as they are."""
    return _Judge(header, sample, kind, declared, settled).judgement()


def _confirms(share: float, sense: Sense) -> bool:
    """Under a sure header most values are enough. The others are then errors, as they are under a listed one."""
    if sense.holds == "known status":
        return share == 1
    return share > 0.5 if sense.weight == "sure" else share >= 0.8


class _Judge:
    def __init__(
        self, header: Sequence[str], sample: Sample, kind: str, declared: Mapping[str, int], settled: Collection[int]
    ) -> None:
        self._header, self._sample, self._kind = header, sample, kind
        self._found = Judgement(dict(declared))
        self._read = self._found.read
        open_places = [
            at for at, title in enumerate(header) if at not in settled and not title.startswith(EXTRA_PREFIX)
        ]
        self._meanings = {at: meanings_of(header[at]) for at in open_places[:MOST_JUDGED]}
        # Whoever writes our own headers means the vague ones beside them as custom fields.
        self._takes_vague = "tag" not in header or kind in HISTORY_KINDS
        self._disputed: set[str] = set()

    def judgement(self) -> Judgement:
        if self._kind == "assets":
            self._drop_misread()
            self._read_vague_aliases()
        for sense in SENSES.get(self._kind, ()):
            self._try(sense)
        if self._kind == "assets":
            self._find_status()
            self._pair_names("custodian_")
            self._find_sale_price()
        elif self._kind == "maintenance":
            self._find_finished_work()
        elif self._kind == "checkouts":
            self._find_times_of_loans()
        elif self._kind == "people":
            self._pair_names("")
        if FILE_KINDS[self._kind].amounts:
            self._propose_currency()
        proposed = self._found.proposed.items()
        self._found.proposed = {at: each for at, each in proposed if at in self._free() and not self._has(each)}
        return self._found

    def _free(self) -> list[int]:
        taken = set(self._read.values())
        return [at for at in self._meanings if at not in taken]

    def _has(self, field: str) -> bool:
        """An empty column of emails gives no holder, and so must not keep a column of names from being read."""
        others = (self._read[each] for each in giving(field) if each in self._read)
        return field in self._read or any(map(self._sample.values, others))

    def _take(self, field: str, at: int, is_vague: bool = False) -> None:
        self._read[field] = at
        self._found.by_words.add(field)
        if is_vague:
            self._found.vague.add(field)

    def _drop(self, field: str) -> int:
        self._found.by_words.discard(field)
        return self._read.pop(field)

    def _drop_misread(self) -> None:
        """A listed header whose values show that it means something else here."""
        serial, warranty = self._read.get("serial", -1), self._read.get("warranty_months", -1)
        if serial in self._meanings and self._holds_surnames(serial):
            self._drop("serial")
        if warranty in self._meanings and self._sample.share(warranty, "date") == 1:
            self._drop("warranty_months")
        login = self._read.get("custodian_username", -1)
        if login in self._meanings and self._takes_vague and "custodian" not in self._read and self._holds_names(login):
            self._read["custodian"] = self._drop("custodian_username")

    def _holds_names(self, at: int) -> bool:
        """User Name may be the user's name."""
        return self._sample.share(at, "full name") == 1 and self._sample.share(at, "email") == 0

    def _holds_surnames(self, at: int) -> bool:
        """A directory calls a surname sn."""
        if self._header[at].lower() != "sn":
            return False
        values = self._sample.values(at)
        if any(letter.isdigit() for text in values for letter in text):
            return False
        is_directory = not {"mail", "givenname", "cn"}.isdisjoint(map(spelling_key, self._header))
        return is_directory or any(map(str.istitle, values))

    def _read_vague_aliases(self) -> None:
        if not self._takes_vague:
            return
        for name, aliases in VAGUE_ALIASES.items():
            free = {spelling_key(self._header[at]): at for at in reversed(self._free())}
            for at in (free[key] for key in map(spelling_key, aliases) if key in free):
                if not self._has(name) and all(len(text) <= LONGEST_NAME for text in self._sample.values(at)):
                    self._read[name] = at
                    self._found.vague.add(name)

    def _try(self, sense: Sense) -> None:
        if sense.field in self._read or (sense.beside and sense.beside not in self._read):
            return
        fitting = [at for at in self._free() if sense.fits(self._meanings[at]) and not self._is_rival(sense, at)]
        shares = {at: self._sample.share(at, sense.holds) for at in fitting}
        confirmed = [at for at, share in shares.items() if share is not None and _confirms(share, sense)]
        if not confirmed and sense.weight == "sure":
            # An empty column can do no harm, and may be what shows the kind.
            confirmed = [at for at, share in shares.items() if share is None]
        if len(confirmed) > 1:
            self._disputed.add(sense.field)
        if len(confirmed) == 1 and self._may_read(sense, confirmed[0]):
            self._take(sense.field, confirmed[0], sense.weight == "vague")
            return
        for at, share in shares.items():
            # A column that is called a status is one, whatever its labels are.
            if share is not None and (share >= 0.5 or sense.holds == "status"):
                self._found.proposed.setdefault(at, sense.field)

    def _may_read(self, sense: Sense, at: int) -> bool:
        if sense.weight == "hint" or sense.field in self._disputed:
            return False
        # Beside an email or a username, a vague column may name somebody else.
        if sense.field == "custodian" and self._has("custodian") and "name" not in self._meanings[at]:
            return self._takes_vague and self._sample.share(at, "full name") == 1
        return sense.weight == "sure" or self._takes_vague or len(self._meanings[at]) > 1

    def _is_rival(self, sense: Sense, at: int) -> bool:
        """Where a file has a user, its owner is somebody else, and the two must not be made into one person."""
        if not (sense.field.startswith("custodian") and self._meanings[at] & _OWNER):
            return False
        holder = self._read.get("custodian")
        if holder is not None and not meanings_of(self._header[holder]) & _OWNER:
            return True
        others = [each for each in map(meanings_of, self._header[:MOST_JUDGED]) if not each & (_OWNER | {"date"})]
        return any(each & {"user", "employee", "username", "upn", "issued"} for each in others)

    def _find_status(self) -> None:
        """A status is known by its labels, even under a header that is partly unknown, such as Deployment Status."""
        for at in self._free():
            meanings = meanings_among(self._header[at])
            if "status" in self._read or meanings & _NOT_THE_ASSET:
                continue
            share = self._sample.share(at, "status") or 0
            if share == 1 and meanings & {"status", "state"} and self._takes_vague:
                self._read["status"] = at
                self._found.vague.add("status")
            elif share > 0.6:
                self._found.proposed.setdefault(at, "status")

    def _find_sale_price(self) -> None:
        """Where every price has a day of disposal and none has a day of purchase, a plain Price is the sale's."""
        if "disposed_on" not in self._read or "sale_price" in self._read:
            return
        for at in self._free():
            if self._meanings[at] == {"sale", "cost"} and is_price(self._header[at]):
                self._take("sale_price", at)
                return
        price, sold = self._read.get("purchase_cost", -1), self._read["disposed_on"]
        if (
            self._meanings.get(price) != frozenset({"cost"})
            or not is_price(self._header[price])
            or "purchased_on" in self._read
        ):
            return
        is_all_sold = all(cells[sold] for cells in self._sample.rows if cells[price])
        if is_all_sold and self._sample.has_mostly_passed(sold):
            self._take("sale_price", self._drop("purchase_cost"))

    def _propose_currency(self) -> None:
        """It is not read unasked, since it may be that of an office or of an invoice, and not that of the amounts."""
        amounts = [self._read[name] for name in FILE_KINDS[self._kind].amounts if name in self._read]
        if "currency" in self._read or all(sign_in(self._header[at]) for at in amounts):
            return
        for at in self._free():
            if (values := self._sample.values(at)) and CODES.issuperset(values):
                self._found.proposed.setdefault(at, "currency")

    def _find_finished_work(self) -> None:
        if self._read.keys().isdisjoint(("due_on", "started_on", "completed_on")):
            self._take_titled("completed_on", {"date"})
        if {"asset", "name"} in self._meanings.values():
            self._take_titled("work_done", {"name"})
        # Snipe-IT's report has the status of the asset, and none of the work.
        status = self._read.get("status", -1)
        if status in self._meanings and "due_on" not in self._read:
            is_of_work = any(is_choice("status", text) for text in self._sample.values(status))
            if not is_of_work and (self._sample.share(status, "status") or 0) >= 0.5:
                self._drop("status")

    def _find_times_of_loans(self) -> None:
        for starts, ends in periods_in(self._header[:MOST_JUDGED]):
            for field_name, places in (("out_at", starts), ("in_at", ends)):
                dated = [at for at in self._free() if at in places and self._sample.share(at, "date") != 0]
                if len(dated) == 1 and field_name not in self._read and "action" not in self._read:
                    self._take(field_name, dated[0], is_vague=True)
        self._take_titled("out_at", {"date"})
        if "action" in self._read:
            self._find_columns_of_log()
        if self._read.keys().isdisjoint(BORROWER_COLUMNS):
            self._take_titled("person", {"name"})

    def _find_columns_of_log(self) -> None:
        """Snipe-IT's activity report has the tag within its Item, and its Type says whether that is an asset."""
        places = {spelling_key(self._header[at]): at for at in self._meanings}
        if (holder := places.get("to", places.get("target"))) is not None:
            self._take("person", holder)
        has_tag = "asset" in self._read and "asset" not in self._found.vague
        if {"item", "type"} <= places.keys() and not has_tag:
            self._take("asset", places["item"])
            self._take("item_type", places["type"])

    def _take_titled(self, field: str, meanings: set[str]) -> None:
        places = [at for at in self._free() if self._meanings[at] == meanings]
        if len(places) == 1 and field not in self._read:
            self._take(field, places[0], is_vague=True)

    def _pair_names(self, prefix: str) -> None:
        """Beside Prénom or Vorname, a plain Nom or Name is the surname. Beside Apellidos, Nombre is the first name."""
        halves = [prefix + "first_name", prefix + "last_name"]
        present = [half for half in halves if half in self._read]
        if len(present) != 1:
            return
        [missing], other = set(halves) - set(present), self._read[present[0]]
        name = self._read.get("name", -1)
        is_beside = not prefix or abs(name - other) == 1
        if self._meanings.get(name) == frozenset({"name"}) and is_beside and self._is_other_half(name, other):
            self._take(missing, self._drop("name"), bool(prefix))
        elif prefix and present[0] in self._found.by_words:
            self._drop(present[0])  # Half a name would make a second person.

    def _is_other_half(self, name: int, half: int) -> bool:
        pairs = [(cells[name], cells[half]) for cells in self._sample.rows if cells[name] and cells[half]]
        whole = sum(f" {name_key(part)} " in f" {name_key(text.replace(',', ' '))} " for text, part in pairs)
        has_digits = any(letter.isdigit() for text, _ in pairs for letter in text)
        return whole * 2 < len(pairs) and not has_digits
