"""What `--map 'Their Column=field'` makes of a header."""

from collections.abc import Mapping, Sequence

from assetpilot.domain.errors import AssetPilotError
from assetpilot.domain.secrets import redact
from assetpilot.domain.sentences import advice, field_name, joined, option
from assetpilot.importing.headers.columns import ALIASES, field_of, field_positions, header_score, spelling_key
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.importing.report import quote, refusal, some_of

EXTRA = "extra"


class ColumnMap:
    def __init__(self, options: ImportOptions, hints: Mapping[str, str] | None = None) -> None:
        """`hints` are the mappings of earlier imports, which only help to find the header."""
        self._kind = options.kind
        self._hints = {_key(title): field for title, field in (hints or {}).items()}
        self._pairs: dict[str, tuple[str, str]] = {}
        for pair in options.mapping:
            title, _, field = (part.strip() for part in pair.rpartition("="))
            if not (title and field):
                raise _mistake(f"{quote(pair)} is not of the form 'Their Column=field'.")
            if _key(title) in self._pairs:
                raise _mistake(f"{quote(title)} is mapped twice.")
            if _key(field) != EXTRA and not any(field_of(field, kind) for kind in ALIASES):
                kind = self._kind or "assets"
                fields = joined(", ", map(field_name, ALIASES[kind]))
                raise _mistake(f"{quote(field)} is not a field. The fields of {kind} are: " + fields + ".")
            self._pairs[_key(title)] = title, field

    def rename(self, header: Sequence[str]) -> list[str]:
        if not self._pairs:
            return list(header)
        return [self._pairs.get(_key(title), (title, title))[1] for title in header]

    def score(self, cells: Sequence[str]) -> int:
        """How much a row looks like a header."""
        renamed = self.rename(cells)
        hinted = header_score([self._hints.get(_key(title), title) for title in renamed]) if self._hints else 0
        return max(header_score(renamed), hinted)

    def pairs(self) -> dict[str, str]:
        return dict(self._pairs.values())

    def preference(self, header: Sequence[str]) -> tuple[int, int]:
        """Ranks the tables of a file that has several: the kind that was asked for comes first."""
        score = self.score(header)
        return bool(self._kind) and header_score(self.rename(header), self._kind) == score > 0, score

    def check(self, header: Sequence[str], row: int) -> None:
        present = set(map(_key, header))
        for key, (title, _) in self._pairs.items():
            if key not in present:
                seen = f"The headers are: {some_of(header, 12)}."
                raise refusal(option("map") + f" names {quote(title)}, and there is no such column. {seen}", row)

    def covers(self, title: str) -> bool:
        return _key(title) in self._pairs

    def positions(self, header: Sequence[str], kind: Kind) -> dict[str, int]:
        """A mapped column wins over one that has the field's name."""
        mapped: dict[str, int] = {}
        keys = list(map(_key, header))
        for key, (_, target) in self._pairs.items():
            if _key(target) == EXTRA:
                continue
            if (field := field_of(target, kind)) is None:
                raise _mistake(
                    f"The rows are read as {kind}, which have no {quote(target)}. See " + option("kind") + "."
                )
            if field in mapped:
                raise _mistake("Two columns are mapped to " + field_name(field) + ".")
            mapped[field] = keys.index(key)
        return field_positions(["" if self.covers(title) else title for title in header], kind) | mapped


def unknown_names(names: Sequence[str]) -> str:
    """What to say of a file in which no column is known."""
    shown = [name.strip() for name in names if name.strip()]
    known = f"No column's name is known: {some_of(list(map(redact, shown)), 12)}. "
    return known + "One must be read as a field such as tag, name or serial." + advice("name_column")


def value_maps(pairs: Sequence[str], kind: Kind) -> dict[str, dict[str, str]]:
    """For each field, what `--map-value 'field:Their label=value'` makes of each label. Other kinds' are left out."""
    maps: dict[str, dict[str, str]] = {}
    for pair in pairs:
        name, _, rest = pair.partition(":")
        label, is_whole, value = rest.rpartition("=")
        if not (is_whole and label.strip()):
            raise _mistake(f"{quote(pair)} is not of the form 'field:Their label=value'.", "map_value")
        if not any(field_of(name, each) for each in ALIASES):
            raise _mistake(f"{quote(name)} is not a field.", "map_value")
        if field := field_of(name, kind):
            maps.setdefault(field, {})[label_key(label)] = value.strip()
    return maps


def label_key(label: str) -> str:
    return " ".join(label.casefold().split())


def _key(title: str) -> str:
    return spelling_key(title) or title.strip()


def _mistake(message: str, in_option: str = "map") -> AssetPilotError:
    return AssetPilotError("invalid_input", option(in_option) + ": " + message)
