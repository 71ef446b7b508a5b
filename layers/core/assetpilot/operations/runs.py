"""Operations that create and read agent runs."""

from uuid import UUID

from assetpilot.agent.replay.catalog import ReplayInfo
from assetpilot.agent.requests import RunRequest
from assetpilot.domain.bodies import PROMPT
from assetpilot.domain.caller import Caller, anyone
from assetpilot.domain.errors import invalid_fields
from assetpilot.domain.records import Bounded
from assetpilot.domain.runs import ConversationSummary, RunDetail, RunSummary
from assetpilot.domain.where import MAX_WORDS
from assetpilot.operations.answers import READ_SECONDS, Data, Listing, whole_list
from assetpilot.operations.installation import Installation
from assetpilot.operations.queries import ConversationQuery, RunQuery
from assetpilot.operations.table import Operations
from assetpilot.store.runs import no_such_run, run_views

operations = Operations("agent")


def run_id(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise no_such_run() from None


@operations.add(
    "POST",
    "/agent/runs",
    status=201,
    admits=anyone,
    body=PROMPT,
    counted_as="run creations",
    headers={"Location": "/api/agent/runs/{data.id}"},
)
def create_run(
    installation: Installation,
    caller: Caller,
    request: RunRequest,
    model_key: str | None = None,
    idempotency_key: str | None = None,
) -> Data[RunDetail]:
    """Answers at once, with the `stream_url` at which to follow the run."""
    return Data(data=installation.agent.create(caller, request, model_key, idempotency_key))


@operations.add("GET", "/agent/runs")
def list_runs(installation: Installation, caller: Caller, query: RunQuery) -> Listing[RunSummary]:
    """Yours, the newest first. An admin gets everyone's."""
    return query.answer(
        installation.agent.list_runs(caller, query.per_page, query.offset, query.status, query.conversation_id)
    )


@operations.add("GET", "/agent/conversations")
def list_conversations(
    installation: Installation, caller: Caller, query: ConversationQuery
) -> Listing[ConversationSummary]:
    """Yours. `q` searches their prompts and answers."""
    if caller.visitor:
        return query.answer(Bounded[ConversationSummary](total=0, items=[]))
    if len(words := (query.q or "").split()) > MAX_WORDS:
        raise invalid_fields([("q", f"Give at most {MAX_WORDS} words")])
    with installation.db.slow_snapshot() as tx, tx.time_limit(READ_SECONDS):
        return query.answer(
            run_views.list_conversations(tx, query.per_page, query.offset, caller.confined_to, words, query.unfinished)
        )


@operations.add("GET", "/agent/runs/{id}")
def get_run(installation: Installation, caller: Caller, id: str) -> Data[RunDetail]:
    """With its answer, usage, cost, error and timed steps."""
    return Data(data=installation.agent.get(caller, run_id(id)))


@operations.add("POST", "/agent/runs/{id}/cancel")
def cancel_run(installation: Installation, caller: Caller, id: str) -> Data[RunDetail]:
    """Writes already made stay. A run that has ended is returned as it is."""
    return Data(data=installation.agent.cancel(caller, run_id(id)))


@operations.add("GET", "/agent/replays")
def list_replays(installation: Installation) -> Listing[ReplayInfo]:
    """The prompts that have a recording."""
    return whole_list(installation.agent.catalog.listing())
