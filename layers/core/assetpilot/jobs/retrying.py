"""Tries something again while its caller waits. A job's retries are rows in the queue instead, to outlast a kill."""

import math
import time
from collections.abc import Callable
from typing import TypeVar, cast

from tenacity import RetryCallState, Retrying, stop_before_delay

Result = TypeVar("Result")
Failure = TypeVar("Failure", bound=Exception)


def retry(
    attempt: Callable[[], Result],
    on: type[Failure],
    *,
    when: Callable[[Failure, int], bool],
    pause: Callable[[Failure, int], float],
    sleep: Callable[[float, Failure], None] = lambda seconds, failure: time.sleep(seconds),
    within_seconds: float = math.inf,
) -> Result:
    """Returns the first result, or raises the last failure.

    `when` says whether to try again, and `pause` after how many seconds. Each is given the latest failure, and the
    number of failures so far.
    """

    def failure_of(state: RetryCallState) -> Failure:
        return cast(Failure, state.outcome and state.outcome.exception())

    retrying = Retrying(
        retry=lambda state: isinstance(failure_of(state), on) and when(failure_of(state), state.attempt_number),
        wait=lambda state: pause(failure_of(state), state.attempt_number),
        stop=stop_before_delay(within_seconds),
        # Tenacity's own sleep is not told of the failure, which ours may want to announce.
        before_sleep=lambda state: sleep(state.upcoming_sleep, failure_of(state)),
        sleep=lambda seconds: None,
        reraise=True,
    )
    return retrying(attempt)
