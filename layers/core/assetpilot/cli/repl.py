"""The chat's loop, and its slash commands."""

import sys
from collections.abc import Callable
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import FileHistory

from assetpilot.cli.approvals import describe_undo
from assetpilot.cli.ask import Stopped, create_run
from assetpilot.cli.backend import Backend
from assetpilot.cli.common import err, one_line, out, plain
from assetpilot.cli.following import follow
from assetpilot.cli.markdown_transcript import MarkdownTranscript
from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.domain.secrets import redact
from assetpilot.local.database import home_directory
from assetpilot.settings import load_settings

SHOWN_EPISODES = 10


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        super().store_string(redact(string))


class Repl:
    def __init__(self, backend: Backend, mode: str | None) -> None:
        self._backend = backend
        self._mode = mode
        self._conversation: str | None = None
        self._undoable: list[str] = []
        commands = (self.memory, self.forget, self.tools, self.undo, self.new, self.help)
        self._commands: dict[str, Callable[[str], None]] = {f"/{command.__name__}": command for command in commands}

    def run(self) -> None:
        read = self._reader()
        out.print("AssetPilot. /help lists the commands, Ctrl-C cancels a run, and Ctrl-D leaves.", style="dim")
        while True:
            try:
                self._obey(read().strip())
            except AssetPilotError as error:
                err.print(f"Error: {plain(error.message)}", style="red")
            except (EOFError, Stopped):
                return
            except KeyboardInterrupt:
                continue

    def _reader(self) -> Callable[[], str]:
        if not sys.stdin.isatty():
            return input
        home = home_directory(load_settings())
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "chat-history").touch(mode=0o600)
        completer = WordCompleter(list(self._commands), sentence=True)
        session = PromptSession[str](
            history=_History(home / "chat-history"), completer=completer, complete_while_typing=False
        )
        return lambda: session.prompt("\nyou> ")

    def _obey(self, line: str) -> None:
        name, _, argument = line.partition(" ")
        if name in ("/exit", "/quit"):
            raise EOFError
        if name in self._commands:
            self._commands[name](argument.strip())
        elif name.startswith("/"):
            raise AssetPilotError("invalid_input", f"There is no command {printable(name)}. Try /help.")
        elif line:
            self._ask(line)

    def _ask(self, prompt: str) -> None:
        run = create_run(self._backend, {"prompt": prompt, "mode": self._mode, "conversation_id": self._conversation})
        self._conversation, transcript = run["conversation_id"], MarkdownTranscript(run)
        try:
            follow(self._backend, run, transcript)
        except BaseException:
            transcript.end_line()
            with suppress(AssetPilotError):
                self._backend.cancel_run(run["id"])
                err.print("\nCancelled. Changes that were already made stay, and /undo reverses them.", style="yellow")
            raise
        finally:
            if self._backend.get_run(run["id"])["writes"]:
                self._undoable.append(run["id"])

    def memory(self, _: str) -> None:
        """Show what is remembered of you."""
        found = self._backend.list_memory()
        facts = [each for each in found if each["kind"] == "fact"]
        for each in found[: len(facts) + SHOWN_EPISODES]:
            out.print(
                f"{each['id']:>5}  {each['kind']:7}  {printable(one_line(each['text']), 500 if each in facts else 100)}"
            )
        if older := max(len(found) - len(facts) - SHOWN_EPISODES, 0):
            out.print(f"       and {older} older episodes", style="dim")
        if not found:
            out.print("Nothing is remembered.")

    def forget(self, what: str) -> None:
        """Drop a memory by its number, those with some words, or `all`."""
        if what == "all" or (what.isdecimal() and len(what) < 10):
            out.print(f"Forgot {self._backend.delete_memory(None if what == 'all' else int(what))}.")
        elif not what:
            out.print("Say what: /forget NUMBER, /forget SOME WORDS or /forget all.")
        else:
            forgotten = self._backend.tool_data("forget", {"text": what})
            out.print(f"Forgot {len(forgotten['facts']) + forgotten['episodes']}.")

    def tools(self, _: str) -> None:
        """List the tools that the agent has."""
        for tool in self._backend.list_tools():
            out.print(one_line(tool["name"]).ljust(31) + tool["effect"].ljust(13) + one_line(tool["title"]))

    def undo(self, run_id: str) -> None:
        """Reverse the latest run of this chat that changed something, or a run by its id."""
        if not run_id and not self._undoable:
            raise AssetPilotError("nothing_to_undo", "No run of this chat has changed anything.")
        run_id = run_id or self._undoable[-1]
        out.print(plain(describe_undo(self._backend.undo(run_id))))
        self._undoable = [each for each in self._undoable if each != run_id]

    def new(self, _: str) -> None:
        """Start a new conversation."""
        self._conversation = None
        out.print("A new conversation begins.")

    def help(self, _: str) -> None:
        """Show this list."""
        for name, command in self._commands.items():
            out.print(f"{name:9}{command.__doc__}")
        out.print("/exit    Leave.")
