"""A transcript whose answers are drawn as Markdown while they stream."""

from rich.live import Live
from rich.markdown import Markdown

from assetpilot.cli.backend import Json
from assetpilot.cli.common import out, plain
from assetpilot.cli.transcript import Transcript
from assetpilot.domain.runs import Event


class MarkdownTranscript(Transcript):
    def __init__(self, run: Json) -> None:
        super().__init__(run, asides=out)
        self._text = ""
        self._live: Live | None = None

    def show(self, event: Event) -> None:
        if event.name != "text" or not out.is_terminal:
            self._settle(keep=event.name != "step_reset")
            super().show(event)
            return
        self._text += plain(event.data["delta"])
        if self._live is None:
            super().end_line()
            self._live = Live(console=out, get_renderable=self._drawn, transient=True, refresh_per_second=12)
            self._live.start()

    def end_line(self) -> None:
        self._settle(keep=True)
        super().end_line()

    def _drawn(self) -> Markdown:
        # A link's address is printed, so that text from the inventory cannot hide one.
        return Markdown(self._text, hyperlinks=False)

    def _settle(self, keep: bool) -> None:
        if self._live:
            self._live.stop()
            if keep:
                out.print(self._drawn(), soft_wrap=False)
        self._live, self._text = None, ""
