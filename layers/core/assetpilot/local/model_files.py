"""From AGENT_MODEL to a GGUF file on this machine. A model that is already here needs no network."""

import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from filelock import FileLock

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.local import default_model
from assetpilot.local.toolchain import cache_directory

DEFAULT_QUANTISATION = "Q4_K_M"
# What the server needs beside the weights, for its context and its buffers.
WORKING_BYTES = 2**30
_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<choice>\w[\w.-]*))?")


def is_file_name(model: str) -> bool:
    return Path(model).expanduser().is_file() or not _HUB_NAME.fullmatch(model)


def model_file(model: str) -> Path:
    """`owner/repository`, with `:QUANTISATION` or `:FILE` if it has several; or a path."""
    named = _HUB_NAME.fullmatch(model)
    if named and not is_file_name(model) and (named["choice"] or not model.endswith(".gguf")):
        return _from_hub(named["repository"], named["choice"])
    path = Path(model).expanduser()
    try:
        with path.open("rb") as file:
            if file.read(4) == b"GGUF":
                return path.resolve()
        problem = "is not a GGUF file"
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
    advice = f"Give a GGUF file, or a hub name like {default_model.REPOSITORY}."
    message = f'AGENT_MODEL "{printable(model, 300)}" {problem}. {advice}'
    raise AssetPilotError("invalid_setting", message)


def require_memory(file_bytes: int, have_bytes: int, have: str) -> None:
    if (needed := file_bytes + WORKING_BYTES) > have_bytes:
        message = f"The model needs about {_gigabytes(needed)} of memory, and {_gigabytes(have_bytes)} is {have}."
        raise AssetPilotError("not_enough_memory", f"{message} Free some, or choose a smaller AGENT_MODEL.")


def _from_hub(repository: str, choice: str | None) -> Path:
    is_default = (repository, choice) == (default_model.REPOSITORY, None)
    # A folder for each name, so that the file in it is the one that was chosen for that name.
    name = default_model.REVISION if is_default else (choice or "default").lower()
    folder = cache_directory() / "models" / repository / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            if found := next(folder.rglob("*.gguf"), None):
                return found
            with _hub_errors(repository):
                return _make_default(folder) if is_default else _download(repository, choice, folder)
    except OSError as error:
        raise AssetPilotError("download_failed", f"Could not store {repository} in {folder}: {error}") from None


def _make_default(folder: Path) -> Path:
    import huggingface_hub as hub

    # The weights stay until the file is whole, so a start that was interrupted does not fetch them again.
    weights, draft = folder / "weights", folder / "draft"
    fetched = sum(file.stat().st_size for file in weights.glob("*.safetensors"))
    require_memory(default_model.FILE_BYTES, psutil.virtual_memory().total, "installed")
    _require_disk(default_model.REPOSITORY, default_model.DOWNLOAD_BYTES + default_model.FILE_BYTES - fetched, folder)
    print(f"Downloading {default_model.REPOSITORY} ({_gigabytes(default_model.DOWNLOAD_BYTES)})", file=sys.stderr)
    hub.snapshot_download(
        default_model.REPOSITORY,
        revision=default_model.REVISION,
        allow_patterns=default_model.PUBLISHED_FILES,
        local_dir=weights,
    )
    print(f"Converting it to a file of {_gigabytes(default_model.FILE_BYTES)} in {folder}", file=sys.stderr)
    default_model.convert(weights, draft)
    file = draft.rename(folder / default_model.FILE_NAME)
    shutil.rmtree(weights)
    return file


def _download(repository: str, choice: str | None, folder: Path) -> Path:
    import huggingface_hub as hub

    name = _choose(repository, choice, (file.rfilename for file in hub.HfApi().model_info(repository).siblings or ()))
    size = hub.get_hf_file_metadata(hub.hf_hub_url(repository, name)).size or 0
    require_memory(size, psutil.virtual_memory().total, "installed")
    _require_disk(name, size, folder)
    print(f"Downloading {name} ({_gigabytes(size)}) from {repository} into {folder}", file=sys.stderr)
    return Path(hub.hf_hub_download(repository, name, local_dir=folder))


def _require_disk(name: str, size: int, folder: Path) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        message = f"{name} takes {_gigabytes(size)}, and the disk of {folder} has {_gigabytes(free)} free."
        raise AssetPilotError("not_enough_disk", message)


@contextmanager
def _hub_errors(repository: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled

    try:
        yield
    except HfHubHTTPError as error:
        cause = f"The hub answered {error.response.status_code}. Check the name, and HF_TOKEN if the model is gated"
    except (httpx2.HTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled):
        cause = "The hub cannot be reached. Only the first start needs the network"
    else:
        return
    message = f"Could not download {repository}. {cause}. AGENT_MODEL also takes a GGUF file on this machine."
    raise AssetPilotError("download_failed", message)


def _choose(repository: str, choice: str | None, files: Iterable[str]) -> str:
    # The others are a vision model's projector, and the parts of a model too large for a laptop.
    models = [name for name in files if name.endswith(".gguf") and not re.search(r"mmproj|-\d+-of-\d+", name)]
    if not models:
        message = f"{repository} has no model in a single GGUF file. Such repositories' names mostly end in -GGUF."
        raise AssetPilotError("invalid_setting", message)
    ending = re.escape((choice or DEFAULT_QUANTISATION).removesuffix(".gguf"))
    if found := [name for name in models if re.search(rf"(^|[-./]){ending}\.gguf$", name, re.IGNORECASE)]:
        return min(found, key=len)
    if not choice and len(models) == 1:
        return models[0]
    listed = printable(", ".join(models), 1000)
    raise AssetPilotError("invalid_setting", f"Choose a file with AGENT_MODEL={repository}:FILE. It has {listed}.")


def _gigabytes(size: int) -> str:
    return f"{size / 1e9:,.1f} GB"
