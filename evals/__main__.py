"""`make evals`: checks the cases and graders offline, or with --live runs the cases against the configured model."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from assetpilot.domain.errors import AssetPilotError
from assetpilot.llm.prices import price_of
from assetpilot.local.models import models_for
from assetpilot.local.scratch import scratch_server
from assetpilot.settings import load_settings
from evals.cases import CASES, Case, read_cases
from evals.drawing import draw
from evals.journal import earlier_trials, store_trials
from evals.judge import Judge
from evals.live import Trial, run_trials
from evals.offline import check_case, gaps_in
from evals.reports import Report, live_report, offline_report, why
from evals.stage import demo_stage

RESULTS = Path(__file__).with_name("results")

# A traceback's locals could hold the key.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command(help=__doc__)
def main(
    live: Annotated[bool, typer.Option("--live", help="Run the cases against the configured model.")] = False,
    judge: Annotated[bool, typer.Option("--judge", help="With --live: add a second model's verdict.")] = False,
    tag: Annotated[list[str] | None, typer.Option(help="Only cases with this tag. May be repeated.")] = None,
    only: Annotated[list[str] | None, typer.Option(help="Only the case with this id. May be repeated.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Only so many cases, drawn from every area.")] = None,
    seed: Annotated[int, typer.Option(help="Of the sample.")] = 1,
    batch: Annotated[int, typer.Option(min=1, help="Which sample of that seed. They share no case.")] = 1,
    resume: Annotated[bool, typer.Option("--resume", help="With --live: keep the trials that are done.")] = False,
    trials: Annotated[int, typer.Option(min=1, max=100, help="With --live: runs of each case.")] = 1,
    max_cost: Annotated[float, typer.Option(min=0, max=1e6, help="With --live: dollars for everything.")] = 10,
    cases: Annotated[Path, typer.Option(help="Another file of cases.", show_default=False)] = CASES,
    output: Annotated[Path, typer.Option(help="Another folder for the results.", show_default=False)] = RESULTS,
) -> None:
    try:
        if not live and (judge or resume or trials > 1):
            raise AssetPilotError("invalid_input", "--judge, --resume and --trials go with --live.")
        every = read_cases(cases)
        chosen = choose(every, tag or [], only or [])
        chosen = draw(chosen, sample, seed, batch) if sample else chosen
        gaps = gaps_in(every) if cases == CASES else []
        report = _live(chosen, trials, max_cost, judge, output, resume) if live else _offline(chosen, gaps)
    except AssetPilotError as error:
        print(error.message, file=sys.stderr)
        raise typer.Exit(2) from None
    print(*report.summary, f"The table is in {report.write(output)}", sep="\n")
    raise typer.Exit(not report.passed)


def choose(cases: list[Case], tags: list[str], ids: list[str]) -> list[Case]:
    known = {case.id for case in cases} | {tag for case in cases for tag in case.tags}
    if unknown := [name for name in tags + ids if name not in known]:
        raise AssetPilotError("not_found", f"No case has the tag or id {', '.join(unknown)}.")
    chosen = [case for case in cases if (not tags or set(tags) & set(case.tags)) and (not ids or case.id in ids)]
    if not chosen:
        raise AssetPilotError("not_found", "No case is selected.")
    return chosen


def _offline(cases: list[Case], gaps: list[str]) -> Report:
    results = {}
    with scratch_server(durable=False) as url, demo_stage(url) as stage:
        for case in cases:
            results[case.id] = check_case(case, stage)
            for name, faults in results[case.id].items():
                for fault in faults:
                    print(f"{case.id}, {name}: {fault}", flush=True)
    return offline_report(results, gaps)


def _live(cases: list[Case], each: int, cap_usd: float, with_judge: bool, output: Path, resume: bool) -> Report:
    models = models_for(load_settings())
    if not models.has_server_model():
        raise AssetPilotError("no_model", "--live needs a model. Set ANTHROPIC_API_KEY or AGENT_PROVIDER.")
    price_of(models.name, models.settings)
    kept = earlier_trials(output, models.name) if resume else []
    done = [trial for trial in kept if trial.number <= each and trial.case in {case.id for case in cases}]
    models.prepare()
    judge = Judge(models.settings) if with_judge else None
    trials: list[Trial] = []
    stopped = None
    with scratch_server(durable=False) as url, demo_stage(url) as stage:
        # What was paid for is reported, however it ends.
        try:
            for trial in run_trials(cases, stage, models, each, cap_usd, judge, done):
                trials.append(trial)
                store_trials(output, models.name, kept + trials)
                print(f"{trial.case}: {trial.status} {why(trial)}".rstrip(), flush=True)
        except AssetPilotError as error:
            stopped = error.message
        except KeyboardInterrupt:
            stopped = "It was interrupted."
    return live_report(cases, done + trials, each, models.name, judge.model if judge else None, stopped)


if __name__ == "__main__":
    app()
