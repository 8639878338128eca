"""The demo's guide: a button for each thing to look at, and a line on the one in view."""

from functools import cached_property, partial

from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from tagstudio.ui.state.demo import STEPS
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, colours, tint
from tagstudio.ui.widgets.basics import STRETCH, button, column, label, named, row
from tagstudio.ui.widgets.elided import ElidedLabel


class DemoGuide(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Guide to the demo")
        self._demo = demo = session.demo
        self.steps: dict[str, QPushButton] = {}
        for number, (key, step) in enumerate(STEPS.items(), 1):
            each = button(f"{number} {step.title}", partial(demo.show, key), tip=step.hint)
            each.setCheckable(True)
            each.setMinimumWidth(each.fontMetrics().horizontalAdvance(each.text()) + 14)
            each.setMaximumWidth(each.minimumWidth())
            self.steps[key] = named(each, f"Demo step {number}: {step.title}")
        self.hint = ElidedLabel()
        self.leave_button = button("Leave the Demo", session.leave_demo, tip="To your own project.")
        steps = row(*self.steps.values(), spacing=2)
        self._line = row(label("Demo", scale=1), steps, STRETCH, self.leave_button)
        self._lines = column(self._line, self.hint, margin=GAP // 2, spacing=2)
        self.setLayout(self._lines)
        demo.changed.connect(self._refresh)
        self.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The hint stands beside the steps where there is room, and else below them."""
        beside = self.width() >= self._roomy_px
        if beside != (self._line.indexOf(self.hint) >= 0):
            for layout in (self._line, self._lines):
                layout.removeWidget(self.hint)
            if beside:
                self._line.insertWidget(2, self.hint, 1000)
            else:
                self._lines.addWidget(self.hint)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tint(colours().accent, 0.14))
            if chosen := self.steps.get(self._demo.step):
                place = chosen.geometry()
                painter.fillRect(place.x(), place.bottom() + 1, place.width(), 3, colours().accent)

    @cached_property
    def _roomy_px(self) -> int:
        hint_px = max(self.fontMetrics().horizontalAdvance(step.hint) for step in STEPS.values())
        return self._line.minimumSize().width() + hint_px + 3 * GAP

    def _refresh(self) -> None:
        demo = self._demo
        self.setVisible(demo.is_open)
        if not demo.step:
            return
        for key, each in self.steps.items():
            each.setChecked(key == demo.step)
        self.update()
        if demo.step_is_ready:
            self.hint.setText(STEPS[demo.step].hint)
        elif demo.building:
            self.hint.setText("This is being computed from synthetic audio. It takes a moment…")
        else:
            self.hint.setText("The demo was stopped. Click a step to go on.")
