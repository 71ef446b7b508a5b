"""What a finished run leaves in its caller's memory, and what a new run is given from it."""

import json
from collections.abc import Iterable, Sequence

from assetpilot.agent.profiles import STANDARD, Profile
from assetpilot.domain.errors import printable
from assetpilot.domain.runs import ANSWERED, MEMORY_HEADING, Block, Run, RunDetail
from assetpilot.store.runs import memories
from assetpilot.store.transaction import Transaction

# It quotes nothing, since an erasure would miss a piece of what it looks for.
FLAGGED = "[Flagged: parts of this answer were not found in any tool result.] "
_SEARCHED_CHARACTERS = 1000


def keep_episode(tx: Transaction, run: Run, detail: RunDetail) -> None:
    # An exchange about a fact would bring that fact back after it was forgotten.
    about_memory = any(step.name in ("remember", "forget") for step in detail.steps)
    if detail.answer and run.mode != "replay" and run.caller.has_memory and not about_memory:
        asked, answered = (printable(" ".join(text.split()), 400) for text in (run.prompt, detail.answer))
        caution = FLAGGED if detail.unsupported else ""
        memories.add_episode(tx, run.caller.id, run.id, f"Asked: {asked}{ANSWERED}{caution}{answered}")


def recall(tx: Transaction, run: Run, told: Sequence[str] = (), profile: Profile = STANDARD) -> list[Block]:
    """For the start of the user's turn, which is after the cached prefix.

    `told` is what earlier turns of the conversation began with. Only what has changed since is given.
    """
    if run.mode == "replay" or not run.caller.has_memory:
        return []
    prompt = run.prompt[:_SEARCHED_CHARACTERS]
    facts, known = memories.facts(tx, run.caller.id, prompt), given_in(told)
    kept = {fact.text for fact in facts}
    given = [_line({"forgotten": text}) for kind, text in known if kind == "fact" and text not in kept]
    # Past exchanges are the background of a new conversation. A follow-up has its own.
    episodes = [] if told else memories.episodes(tx, run, prompt, profile.episodes_of_each_sort)
    room = profile.memory_characters - len(MEMORY_HEADING)
    for memory in (*facts, *episodes):
        line = _line({memory.kind: memory.text, "on": f"{memory.created_at:%Y-%m-%d}"})
        if len(line) < room:
            room -= len(line) + 1
            if (memory.kind, memory.text) not in known:
                given.append(line)
    return [{"type": "text", "text": MEMORY_HEADING + "\n".join(given)}] if given else []


def given_in(texts: Iterable[str]) -> list[tuple[str, str]]:
    """The kind and text of each memory that these have given, and have not taken back."""
    known: list[tuple[str, str]] = []
    for line in (line for text in texts if text.startswith(MEMORY_HEADING) for line in text.split("\n")[1:]):
        kind, text = next(iter(json.loads(line).items()))
        known = [each for each in known if each[1] != text]
        if kind != "forgotten":
            known.append((kind, text))
    return known


def _line(memory: dict[str, str]) -> str:
    """As JSON, so that no text can pass for the end of the memory."""
    return json.dumps(memory, ensure_ascii=False)
