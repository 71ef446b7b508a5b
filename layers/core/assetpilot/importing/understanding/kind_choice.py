"""Which kind of record a table lists. Where that is in doubt, the import stops and asks."""

from collections.abc import Collection, Sequence

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.sentences import advice, field_name, option
from assetpilot.importing.headers.columns import REQUIRED, field_positions, spelling_key
from assetpilot.importing.headers.words import meanings_among, meanings_of
from assetpilot.importing.options import FILE_KINDS, Kind
from assetpilot.importing.report import refusal, some_of
from assetpilot.importing.understanding.contents import Sample
from assetpilot.importing.understanding.histories import FindAssets, History, plain_history
from assetpilot.importing.understanding.judging import MOST_JUDGED, Judgement, giving, judge

# Files of any kind have these, so they prove nothing by themselves.
_COMMONPLACE = {"name", "status", "notes", "location", "custodian", "manager"}
_NAMING_AN_ASSET = {"asset", "tag", "serial"}
# A register of who has what has all the columns of loans, so only `plain_history` takes a file for those.
_CONTENDERS = [kind for kind in FILE_KINDS if kind != "checkouts"]


def choose_kind(
    header: Sequence[str], sample: Sample, row: int, requested: Kind | None, find_assets: FindAssets
) -> Kind:
    if not requested and (kind := plain_history(header, sample, find_assets)):
        return kind
    choice = _Choice(header, sample, row, [requested] if requested else _CONTENDERS)
    return choice.checked(requested) if requested else choice.likeliest(find_assets)


class _Choice:
    def __init__(self, header: Sequence[str], sample: Sample, row: int, kinds: list[Kind]) -> None:
        self._header, self._sample, self._row = header, sample, row
        self._seen = f"The headers are: {some_of(header, 12)}."
        self._judged = {kind: judge(header, sample, kind, field_positions(header, kind)) for kind in kinds}
        self._evidence = {kind: self._evidence_of(kind, each) for kind, each in self._judged.items()}
        self._meanings = [meanings_of(title) for title in header[:MOST_JUDGED]]

    def checked(self, kind: Kind) -> Kind:
        if missing := _missing(kind, self._judged[kind].read):
            how = " One of them may hold it." + advice("name_column")
            raise refusal(f"A file of {kind} needs a column for {' or '.join(missing)}. {self._seen}" + how, self._row)
        return kind

    def likeliest(self, find_assets: FindAssets) -> Kind:
        fitting = [kind for kind, each in self._judged.items() if not _missing(kind, _firm_fields(each))]
        if not fitting:
            return self.checked(max(self._judged, key=self._nearness))
        kind = self._counted_kind(fitting) or self._best_of(fitting)
        if kind == "assets":
            self._ask_about_history(History(self._header, self._sample, self._judged[kind], find_assets))
        return kind

    def _ask_about_history(self, history: History) -> None:
        if history.lists_sales():
            why = "As assets, what each was sold or disposed of for would become its purchase cost. "
            how = "To record the sales, map the price to " + field_name("sale_price") + ". "
            raise self._question(["assets"], why + how, "assets or sales")
        if history.lists_repairs():
            why = "They look like past repairs, whose costs are not what the assets cost. "
            raise self._question(["assets", "maintenance"], why)
        if history.lists_ended_loans():
            why = "As assets, each would be lent to its user now. As checkouts, each loan ends on its second date. "
            raise self._question(["assets", "checkouts"], why)

    def _nearness(self, kind: Kind) -> tuple[int, int]:
        return len(self._evidence[kind]), len(self._evidence[kind] - _COMMONPLACE)

    def _evidence_of(self, kind: Kind, judged: Judgement) -> set[str]:
        # A custodian's email and username would make every list of people look like assets.
        fields = {field for field in judged.read if field not in judged.vague and not field.startswith("custodian_")}
        if FILE_KINDS[kind].amounts:
            fields.discard("currency")  # Places and people have one too.
        has_address = any("network" in meanings_among(title) for title in self._header[:MOST_JUDGED])
        return fields | {"network"} if kind == "assets" and has_address else fields

    def _counted_kind(self, fitting: Collection[Kind]) -> Kind | None:
        """Lists of licences and stock have most of the columns of assets. They lack tags, and have a number of each."""
        assets, stock = self._evidence["assets"], self._evidence["stock"]
        if "tag" in assets or "handouts" in fitting:
            return None
        if "licences" in fitting:
            return "licences"
        titles = set(map(spelling_key, self._header))
        is_counted = any(each and each <= {"quantity", "stock", "main"} for each in self._meanings)
        is_stock = (is_counted and "serial" not in assets) or "reorder_at" in stock or "remaining" in titles
        if not ("stock" in fitting and is_stock):
            return None
        if "expires_on" in self._evidence["licences"] & self._judged["licences"].by_words:
            raise self._question(["stock", "licences"])
        return "stock"

    def _best_of(self, fitting: list[Kind]) -> Kind:
        evidence = self._evidence
        identifying = evidence["assets"] & _NAMING_AN_ASSET
        if identifying - self._judged["assets"].by_words:
            fitting = [kind for kind in fitting if evidence[kind] & _NAMING_AN_ASSET]
        most = max(len(evidence[kind]) for kind in fitting)
        best = [kind for kind in fitting if len(evidence[kind]) == most]
        # Laptops have owners too, so only our own spelling of that header speaks for services.
        commonplace = _COMMONPLACE if "owner" in self._header else _COMMONPLACE | {"owner"}
        proven = [kind for kind in best if evidence[kind] - commonplace]
        if not proven:
            # A kind that lacks a column may still be the one that is meant.
            rivals = [kind for kind in ("assets", "people") if len(evidence[kind]) >= max(most, 1)]
            proven = list(dict.fromkeys([*fitting, *rivals]))
        if set(proven) == {"assets", "maintenance"} and self._is_due_from_holders():
            return "assets"
        if len(proven) != 1:
            raise self._question(proven)
        [kind] = proven
        if identifying and not evidence[kind] & _NAMING_AN_ASSET:
            raise self._question([kind, "assets"])
        licences = evidence["licences"]
        is_hardware = not self._judged["assets"].read.keys().isdisjoint(_NAMING_AN_ASSET)
        if not is_hardware and "expires_on" in licences and len(licences) >= most:
            raise self._question([kind, "licences"])
        return kind

    def _is_due_from_holders(self) -> bool:
        """The rows have a holder, whom a task has no field for, and only a header's words suggest a task's date."""
        assets, tasks = self._judged["assets"], self._judged["maintenance"]
        holders = {assets.read[each] for each in giving("custodian") if each in assets.read}
        return "due_on" in tasks.by_words and bool(holders - set(tasks.read.values()))

    def _question(self, kinds: list[Kind], why: str = "", choices: str | None = None) -> AssetPilotError:
        asked = f"The rows could be {choices or ' or '.join(kinds)}: say which with " + option("kind") + ". "
        question = refusal(asked + why + self._seen, self._row)
        question.details["kinds"] = kinds
        return question


def _firm_fields(judged: Judgement) -> set[str]:
    """A vague column may name the records, but cannot be what makes them of this kind."""
    return {field for field in judged.read if field not in judged.vague or field in ("name", "person")}


def _missing(kind: Kind, present: Collection[str]) -> tuple[str, ...]:
    return next((needed for needed in REQUIRED[kind] if not any(field in present for field in needed)), ())
