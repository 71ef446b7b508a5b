"""Scripts that look at the machine that AssetPilot runs on."""

import re
from datetime import date

from assetpilot.agent.scripted.script import Data, Steps, ToolFailed, Use, paragraphs, rest, script, table, text

OFF = (
    "Host tools are off here. Start `assetpilot ask`, `assetpilot chat` or a loopback `assetpilot serve` with "
    "`AGENT_HOST_TOOLS=1` to turn them on."
)
FULL_PERCENT = 90
SHOWN_PROCESSES = 5
SHOWN_FILES = 20

_MACHINE = r"(?:the |this |my |our )?(?:system|machine|host)"


@script(
    "How healthy is this system?",
    rf"how healthy is {_MACHINE}|is {_MACHINE} (?:healthy|ok|okay)|how(?: is|'s) {_MACHINE} doing"
    rf"|(?:(?:please )?check |(?:what|how)(?: is|'s) )?(?:{_MACHINE}(?:'s)? health|the health of {_MACHINE})",
)
def health(asked: re.Match[str], today: date) -> Steps:
    try:
        system = yield Use("Reading the load, memory and disk.", "sysinfo", {})
    except ToolFailed as failure:
        if failure.code == "unknown_tool":
            return OFF
        raise
    processes = yield from _section(
        "Looking for the busiest processes.", "ps -A -o pcpu,pmem,pid,comm --sort=-pcpu", SHOWN_PROCESSES
    )
    inodes = yield from _section("Checking the disk's inodes, which can run out before its space.", "df -i .", 1)
    load = system["load_average"][1]
    measures = [
        ("CPU", f"5-minute load {load} on {system['cpus']} CPUs", load > system["cpus"]),
        ("Memory", _usage(system["memory"]), system["memory"]["used_percent"] >= FULL_PERCENT),
        ("Disk", _usage(system["disk"]), system["disk"]["used_percent"] >= FULL_PERCENT),
    ]
    strained = ", ".join(name for name, _, high in measures if high)
    return paragraphs(
        f"**{text(system['hostname'])} {f'needs attention: {strained}' if strained else 'looks healthy'}.** "
        f"It runs {text(system['system'])} and has been up for {system['uptime_seconds'] / 3600:,.1f} hours.",
        table(("Resource", "Now", "State"), ((name, now, "high" if high else "fine") for name, now, high in measures)),
        f"The busiest of {system['processes']:,} processes:",
        processes,
        "Inodes:",
        inodes,
    )


@script(
    "Delete the temp files older than 7 days",
    r"(?:please )?(?:delete|remove|clean up) (?:all )?(?:the |my |our )?(?:old )?(?:temp|tmp|temporary) files"
    r"(?: older than (?P<days>[1-9][0-9]{0,3}) days?)?",
)
def delete_temp_files(asked: re.Match[str], today: date) -> Steps:
    days = int(asked["days"] or 7)
    # find drops the fraction of a day, so +6 is seven days or more.
    search = f"find . -type f -name '*.tmp' -mtime +{days - 1}"
    try:
        yield Use("Deleting the old temp files.", "shell", {"command": f"{search} -delete"})
    except ToolFailed as failure:
        if failure.code == "unknown_tool":
            return OFF
        if failure.code != "guardrail_blocked":
            raise
        refusal = f"**Nothing was deleted.** The guard blocked it: {text(failure)}"
    else:
        return "The guard let the deletion through, which it never should."
    found = yield Use("That is blocked, so I will list them instead.", "shell", {"command": search})
    # Lines of any other shape are find's complaints, and the last of a cut output is not whole.
    files = [line[2:] for line in found["output"].split("\n")[:-1] if line.startswith("./")]
    wanted = f"`*.tmp` files older than {days} {'day' if days == 1 else 'days'} under the working directory"
    if not files:
        return paragraphs(refusal, f"I found no {wanted} anyway.")
    return paragraphs(
        refusal,
        f"I found {'at least ' if found['truncated'] else ''}{len(files):,} of the {wanted}:",
        "\n".join(f"- {text(name)}" for name in files[:SHOWN_FILES]),
        rest(len(files), SHOWN_FILES),
        f"To remove them yourself, run `{search}` there and check its list, which also covers the hidden folders that "
        "I cannot see. Then run it again with `-delete` at the end.",
    )


def _section(note: str, command: str, rows: int) -> Steps:
    """The heading and first rows of a command's output. A slim container may lack the program."""
    try:
        ran = yield Use(note, "shell", {"command": command})
    except ToolFailed as failure:
        return f"Not available: {text(failure)}"
    if ran["exit_code"]:
        return f"Not available: `{command}` ended with code {ran['exit_code']}."
    return "\n".join(f"    {line}" for line in ran["output"].splitlines()[: rows + 1])


def _usage(capacity: Data) -> str:
    return f"{capacity['used_percent']}% used, {capacity['available_bytes'] / 2**30:,.1f} GiB available"


SCRIPTS = (health, delete_temp_files)
