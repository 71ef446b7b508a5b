"""What `--map 'Their Column=field'` makes of a header."""

from collections.abc import Sequence

from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.columns import ALIASES, field_of, field_positions, header_score, spelling_key
from assetpilot.importing.options import ImportOptions, Kind
from assetpilot.importing.report import quote, refusal, some_of

EXTRA = "extra"


class ColumnMap:
    def __init__(self, options: ImportOptions) -> None:
        self._kind = options.kind
        self._pairs: dict[str, tuple[str, str]] = {}
        for pair in options.mapping:
            title, _, field = (part.strip() for part in pair.rpartition("="))
            if not (title and field):
                raise _mistake(f"{quote(pair)} is not of the form 'Their Column=field'.")
            if _key(title) in self._pairs:
                raise _mistake(f"{quote(title)} is mapped twice.")
            if _key(field) != EXTRA and not any(field_of(field, kind) for kind in ALIASES):
                fields = f"The fields of {self._kind or 'assets'} are: {', '.join(ALIASES[self._kind or 'assets'])}."
                raise _mistake(f"{quote(field)} is not a field. {fields}")
            self._pairs[_key(title)] = title, field

    def rename(self, header: Sequence[str]) -> list[str]:
        if not self._pairs:
            return list(header)
        return [self._pairs.get(_key(title), (title, title))[1] for title in header]

    def score(self, cells: Sequence[str]) -> int:
        """How much a row looks like a header."""
        return header_score(self.rename(cells))

    def preference(self, header: Sequence[str]) -> tuple[int, int]:
        """Ranks the tables of a file that has several: the kind that was asked for comes first."""
        score = self.score(header)
        return bool(self._kind) and header_score(self.rename(header), self._kind) == score > 0, score

    def check(self, header: Sequence[str], row: int) -> None:
        present = set(map(_key, header))
        for key, (title, _) in self._pairs.items():
            if key not in present:
                seen = f"The headers are: {some_of(header, 12)}."
                raise refusal(f"--map names {quote(title)}, and there is no such column. {seen}", row)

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
                raise _mistake(f"The rows are read as {kind}, which have no {quote(target)}. See --kind.")
            if field in mapped:
                raise _mistake(f"Two columns are mapped to {field}.")
            mapped[field] = keys.index(key)
        return field_positions(["" if self.covers(title) else title for title in header], kind) | mapped


def _key(title: str) -> str:
    return spelling_key(title) or title.strip()


def _mistake(message: str) -> AssetPilotError:
    return AssetPilotError("invalid_input", f"--map: {message}")
