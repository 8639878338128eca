"""The sound check: a few seconds of the room, a few of the talk, and what to do about them."""

from PySide6.QtGui import QHideEvent, QPalette
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from tagstudio.audio.capture import Feed
from tagstudio.pipeline.sound_check import LOUD_S, QUIET_S, Finding, check_sound
from tagstudio.ui.live.frame_clock import FrameClock
from tagstudio.ui.live.level_meter import LevelMeter
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets.basics import STRETCH, button, column, label, named, row


class SoundCheckDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sound Check")
        self.resize(560, 340)
        self._live, self._jobs = session.live, session.context.jobs
        self._feed: Feed | None = None
        self._start, self._opened_microphone = 0, False
        self._had_history = False
        self.instruction = label(scale=1.25, wrap=True)
        self._progress = named(QProgressBar(maximum=100, textVisible=False), "Sound check")
        self._progress.setFixedHeight(8)
        self.findings = [label(wrap=True) for _ in range(4)]
        self.setLayout(
            column(
                self.instruction,
                self._progress,
                LevelMeter(self._live, FrameClock(self, self._live)),
                *self.findings,
                STRETCH,
                row(STRETCH, button("Check Again", self.check), button("Close", self.close)),
                margin=16,
            )
        )
        for signal in (self._live.updated, self._live.state_changed):
            signal.connect(self._follow)

    def check(self) -> None:
        def begin(feed: Feed) -> None:
            self._feed, self._start = feed, feed.frames

        self.show()
        self._show("Stay quiet for a moment…", [])
        if not (self._live.listening or self._opened_microphone):
            self._opened_microphone, self._had_history = True, self._live.has_history
        self._live.with_feed(begin)

    def hideEvent(self, event: QHideEvent) -> None:
        self._feed = None
        if self._opened_microphone:
            self._opened_microphone = False
            self._live.stop()
            if not self._had_history:  # or the talk's clock would run from the check
                self._live.clear_ribbons()

    def _follow(self) -> None:
        live, feed = self._live, self._feed
        if not live.listening or (feed and feed is not live.feed):
            if feed or live.problem:
                self._feed = None
                self._show(live.problem or "Listening stopped before the check was done.", [])
            return
        if not feed:
            return
        middle = self._start + QUIET_S * feed.rate_hz
        end = middle + LOUD_S * feed.rate_hz
        self._progress.setValue(min(100 * (feed.frames - self._start) // (end - self._start), 100))
        if feed.frames >= end:
            self._feed, parts = None, (feed.read(self._start, middle), feed.read(middle, end))
            self._jobs.start(
                lambda _progress: check_sound(*parts, feed.rate_hz), self._conclude, lane=Lane.LIVE
            )
        elif feed.frames >= middle:
            self.instruction.setText("Now speak, or play your loudest sound, as in the talk…")

    def _conclude(self, findings: list[Finding]) -> None:
        faulty = any(finding.advice for finding in findings)
        self._show("Change this, then check again." if faulty else "Ready for the talk.", findings)

    def _show(self, instruction: str, findings: list[Finding]) -> None:
        self.instruction.setText(instruction)
        for line in self.findings:
            line.clear()
        role = QPalette.ColorRole
        for line, each in zip(self.findings, findings, strict=False):
            mark = "✗" if each.advice else "✓"
            line.setText(f"{mark} {each.topic}: {each.measured}. {each.advice}".strip())
            line.setForegroundRole(role.BrightText if each.advice else role.WindowText)
