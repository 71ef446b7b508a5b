"""The trials of a live run, stored as each ends, so that a slow run can be stopped and taken up again."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from assetpilot.domain.errors import AssetPilotError
from evals.live import Trial


class _Journal(BaseModel):
    model: str
    trials: list[Trial]


def earlier_trials(folder: Path, model: str) -> list[Trial]:
    """Those that were graded. One that ended in an error is tried again."""
    with suppress(FileNotFoundError):
        try:
            journal = _Journal.model_validate_json(_file(folder).read_bytes())
        except ValidationError:
            raise AssetPilotError("invalid_file", f"{_file(folder)} is not a list of trials.") from None
        if journal.model != model:
            raise AssetPilotError("invalid_input", f"The trials in {folder} are of {journal.model}, not of {model}.")
        return [trial for trial in journal.trials if trial.status != "error"]
    return []


def store_trials(folder: Path, model: str, trials: list[Trial]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    draft = _file(folder).with_suffix(".new")
    draft.write_text(_Journal(model=model, trials=trials).model_dump_json(indent=1), encoding="utf-8")
    draft.replace(_file(folder))


def _file(folder: Path) -> Path:
    return folder / "trials.json"
