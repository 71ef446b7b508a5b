"""Where to cut a conversation that has grown too long. The stored runs stay whole.

Nothing is summarised, since a summary can be wrong, and a result that was left out can be read again.
"""

from bisect import bisect_left

from assetpilot.agent.history import Conversation
from assetpilot.domain.runs import Cut
from assetpilot.llm.protocol import BYTES_PER_TOKEN, json_bytes

# The rest of the context is for the model's own turn.
INPUT_SHARE = 0.75
NOTICE = "Earlier parts of this conversation were left out, so that it fits the model."


def room_for_messages(context_tokens: int, prefix_bytes: int) -> int:
    return int(context_tokens * INPUT_SHARE * BYTES_PER_TOKEN) - prefix_bytes


def cut_to_fit(conversation: Conversation, cut: Cut, room: int) -> Cut:
    """A new cut goes down to half of the room, so that the next turns need none and the prompt cache lasts."""

    def size(candidate: Cut) -> int:
        return json_bytes(conversation.messages(candidate))

    if size(cut) <= room:
        return cut
    ordinary, last_resort = _deeper_cuts(conversation, cut)
    enough = bisect_left(ordinary, True, key=lambda each: size(each) <= room // 2)
    if enough < len(ordinary):
        return ordinary[enough]
    return next((each for each in last_resort if size(each) <= room), last_resort[-1])


def deeper_cut(conversation: Conversation, cut: Cut) -> Cut | None:
    """For when the model itself finds the conversation too long. None if nothing more can go."""
    size = json_bytes(conversation.messages(cut))
    deeper = cut_to_fit(conversation, cut, size - 1)
    return deeper if json_bytes(conversation.messages(deeper)) < size else None


def _deeper_cuts(conversation: Conversation, cut: Cut) -> tuple[list[Cut], list[Cut]]:
    """Earlier runs' results go first, then those runs, then this run's older results.

    The last resort begins with the deepest of those, and goes on into the results that the model has not yet read.
    """
    steps = conversation.all_steps
    earlier = len(steps) - len(conversation.steps[conversation.runs[-1].id])
    latest_turn = max((n for n, step in enumerate(steps) if step.kind == "model" and not step.pending), default=0)
    cuts = [cut]
    cuts += [Cut(n, cut.runs_left_out) for n in range(cut.steps_shortened + 1, earlier + 1)]
    cuts += [Cut(cuts[-1].steps_shortened, n) for n in range(cut.runs_left_out + 1, len(conversation.runs))]
    cuts += [Cut(n, cuts[-1].runs_left_out) for n in range(cuts[-1].steps_shortened + 1, latest_turn + 1)]
    ended = sum(not step.pending for step in steps)
    unread = [Cut(n, cuts[-1].runs_left_out) for n in range(cuts[-1].steps_shortened + 1, ended + 1)]
    return cuts, [cuts[-1], *unread]
