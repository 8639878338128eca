"""The running job, with its stage, the time left and Cancel."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from tagstudio.ui.state.jobs import Jobs, Lane
from tagstudio.ui.widgets.basics import button, column, named, row
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.wording import clock

_STEPS = 1000


class JobProgress(QWidget):
    """One line for the status bar, where Cancel ends the job shown. For one `lane`, it is laid
    out over three lines, and Cancel ends the whole queue. It hides while there is no job."""

    def __init__(self, jobs: Jobs, lane: Lane | None = None) -> None:
        super().__init__()
        self._jobs, self._lane = jobs, lane
        self.title = ElidedLabel(scale=1 if lane else 0)
        self.stage = ElidedLabel(quiet=True)
        self.bar = named(QProgressBar(maximum=_STEPS, textVisible=False), "Progress")
        self.bar.setFixedHeight(10)
        self.cancel_button = button("Cancel", self._cancel)
        if lane:
            lines = column(self.title, self.bar, self.stage, spacing=4)
            self.setLayout(row((lines, 1), self.cancel_button))
        else:
            self.bar.setFixedWidth(110)
            self.title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.setLayout(row((self.title, 4), (self.stage, 3), self.bar, self.cancel_button))
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._refresh)
        # A progress bar repaints the window at once, which would hold up whoever started the job.
        jobs.changed.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        self.hide()
        QTimer.singleShot(0, self, self._refresh)  # by then it has its parent

    def _cancel(self) -> None:
        jobs = self._jobs.shown(self._lane)
        for job in jobs if self._lane else jobs[:1]:
            job.cancel()
        self._refresh()

    def _refresh(self) -> None:
        jobs = self._jobs.shown(self._lane)
        self.setVisible(bool(jobs))
        if not jobs:
            self._timer.stop()
            return
        job, left_s = jobs[0], jobs[0].seconds_left
        self.title.setText(job.title + (f", and {len(jobs) - 1} more" if jobs[1:] else ""))
        left = "" if left_s is None else f"about {clock(max(left_s, 1))} left"
        self.stage.setText(" · ".join(filter(None, (left, job.step.stage))) or "Starting")
        self.bar.setValue(round(job.step.fraction * _STEPS))
        self._timer.start()
