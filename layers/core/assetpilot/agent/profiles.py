"""How much a model is told. A small one is slow to read, and is misled by what it does not need."""

from dataclasses import dataclass, replace

from assetpilot.agent.small_tools import PLAIN
from assetpilot.domain.runs import Run
from assetpilot.settings import DEFAULT_LOCAL_MODEL, Settings
from assetpilot.tools.contract import CORE, Tool

CONTEXT_TOKENS, LOCAL_CONTEXT_TOKENS = 128_000, 16_384


@dataclass(frozen=True)
class Profile:
    small: bool
    toolsets: tuple[str, ...]
    """Those that it sees from the start."""
    result_bytes: int | None
    memory_characters: int
    episodes_of_each_sort: int
    coached: bool = False
    """With examples and cues, which were tuned on the default local model alone."""
    for_employee: bool = False

    def starts_with(self, tool: Tool) -> bool:
        return tool.toolset in self.toolsets or (self.small and tool.name in PLAIN)


STANDARD = Profile(
    False, (CORE, "finding", "editing", "memory"), result_bytes=None, memory_characters=6000, episodes_of_each_sort=3
)
# Given an earlier answer, a small model repeats it instead of looking again.
SMALL = Profile(True, (CORE, "search"), result_bytes=5000, memory_characters=1500, episodes_of_each_sort=0)
PROFILES = {"standard": STANDARD, "small": SMALL, "coached": replace(SMALL, coached=True)}


def profile_of(run: Run, settings: Settings) -> Profile:
    """The setting is about the server's model, and not about a caller's own or the scripted one."""
    profile = PROFILES[settings.agent_profile or _default_name(settings)] if run.credentials == "server" else STANDARD
    if run.caller.is_employee:  # They have so few tools that none is worth loading later.
        return replace(profile, toolsets=(*profile.toolsets, "people"), for_employee=True)
    return profile


def _default_name(settings: Settings) -> str:
    if settings.agent_provider != "local":
        return "standard"
    return "coached" if settings.local_model == DEFAULT_LOCAL_MODEL else "small"


def approval_threshold(profile: Profile, settings: Settings) -> int:
    """A small model too often makes a change that nobody asked for, so by default each of its writes waits."""
    chosen = "agent_approval_threshold" in settings.model_fields_set
    return 0 if profile.small and not chosen else settings.agent_approval_threshold


def context_tokens(settings: Settings) -> int:
    """Of the server's model."""
    default = LOCAL_CONTEXT_TOKENS if settings.agent_provider == "local" else CONTEXT_TOKENS
    return settings.agent_context_tokens or default
