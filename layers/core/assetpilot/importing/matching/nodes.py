"""Finds the assets and services that a file refers to. A node is an asset's id, or a service's negated."""

from collections.abc import Iterable
from difflib import get_close_matches

from assetpilot.domain.identity.naming import named_in_any
from assetpilot.domain.keys import fold
from assetpilot.domain.sentences import option
from assetpilot.importing.matching.registers import Register
from assetpilot.importing.plan import ImportPlan
from assetpilot.importing.reading.table import TRACES
from assetpilot.importing.report import quote, some_of
from assetpilot.importing.understanding.sheet import Sheet
from assetpilot.store.inventory import aliases, loading, sightings
from assetpilot.store.transaction import Row

# Looking for near matches is slow, so only the first unknown names get them.
MAX_SUGGESTIONS = 10


class Nodes:
    def __init__(
        self,
        sheet: Sheet,
        plan: ImportPlan,
        references: Iterable[str | None],
        services: Register | None = None,
        for_unknown_asset: str = "Import the asset first.",
    ) -> None:
        self._sheet = sheet
        self._tx = plan.tx
        self._for_unknown_asset = for_unknown_asset
        self._services = services or Register(plan, "services")
        self._assets = aliases.index_for(plan.tx, "assets", filter(None, references))
        # A table that we made from a system's own records refers to its assets by their ids there.
        self._by_source_id = sightings.by_source_id(plan.tx, plan.memory.source) if sheet.system else {}
        self._answers: dict[tuple[str, str | None, str], int | str] = {}
        self._spellings: dict[int, list[str]] = {}
        self._suggestions_left = MAX_SUGGESTIONS

    def resolve(self, index: int, field: str, text: str | None, node_type: str | None) -> int | None:
        if text is None:
            return None
        # Traces have no columns, so a name gets one answer, whether it calls or is called.
        key = (text, node_type, "" if self._sheet.system == TRACES else field)
        if key not in self._answers:
            self._answers[key] = self._look_up(*key)
        answer = self._answers[key]
        if isinstance(answer, str):
            self._sheet.error(index, field, answer)
            return None
        if answer < 0 and text not in (spellings := self._spellings.setdefault(answer, [])):
            spellings.append(text)
            if len(spellings) > 1:
                note = f"{quote(text)} is read as another spelling of {quote(spellings[0])}: they are one service."
                self._sheet.warn(index, field, note)
        return answer

    def knows_asset(self, text: str) -> bool:
        return bool(self._matches(text, "asset"))

    def _look_up(self, text: str, node_type: str | None, field: str) -> int | str:
        """The node, or why there is none."""
        if node_type == "asset" and self._sheet.system:
            return self._by_source_id.get(fold(text)) or f"The asset {quote(text)} was not imported."
        matches = self._matches(text, node_type)
        if len(matches) == 1:
            return _node(matches[0])
        if matches:
            advice = "Give the asset's tag"
            if field and any("tag" not in match for match in matches):
                advice += f", or put asset or service in a {field}_type column"
            return f"{quote(text)} could be {some_of([_describe(match) for match in matches])}. {advice}."
        if node_type != "asset" and self._sheet.options.create_missing:
            return _node(self._services.find_or_add(text))
        advice = self._for_unknown_asset if node_type == "asset" else option("create_missing") + " makes it a service."
        if self._sheet.system == TRACES:
            return f"The traces name {quote(text)}, which is no asset or service.{self._near(text)} " + advice
        return f"No {node_type or 'asset or service'} is called {quote(text)}.{self._near(text)} " + advice

    def _matches(self, text: str, node_type: str | None) -> list[Row]:
        indexes = {"asset": self._assets, "service": self._services.index}
        return named_in_any([index for name, index in indexes.items() if node_type in (None, name)], text)

    def _near(self, text: str) -> str:
        if self._suggestions_left == 0:
            return ""
        self._suggestions_left -= 1
        names = [asset[key] for asset in loading.assets_like(self._tx, text) for key in ("tag", "name")]
        names += [service["name"] for service in self._services.records()]
        close = get_close_matches(text, set(names), cutoff=0.75)
        return f" Did you mean {' or '.join(map(quote, close))}?" if close else ""


def _node(row: Row) -> int:
    return int(row["id"] if "tag" in row else -row["id"])


def _describe(row: Row) -> str:
    return f"asset {row['tag']} ({row['name']})" if "tag" in row else f"service {row['name']}"
