"""The bar in which a person gives examples of a word that no model knows."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from tagstudio.dataset import ABSENT, PRESENT, Spellings
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import column, row, shrinkable

_LEAST_EXAMPLES = 2


class TeachBar(QFrame):
    taught = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self._session, self._library = session, session.library
        self.label = ""
        self._learnt, self._examples = False, 0
        self._learning: Job | None = None
        self.prompt = shrinkable(basics.label(wrap=True))
        self.yes = basics.button(
            "Yes", partial(self._judge, PRESENT), tip="The selected recordings have it"
        )
        self.no = basics.button(
            "No", partial(self._judge, ABSENT), tip="The selected recordings do not have it"
        )
        self.learn = basics.button(
            "Learn", self._learn, tip="Rank the collection by these examples", primary=True
        )
        self.done = basics.button("Close", self.end, tip="Your answers stay, as labels")
        buttons = (self.yes, self.no, self.learn, self.done)
        answers = row(*((shrinkable(each), 1) for each in buttons), spacing=4)
        self.setLayout(column(answers, self.prompt, margin=GAP // 2, spacing=4))
        self.hide()
        for signal in (self._library.labels_changed, self._library.recordings_changed):
            signal.connect(self._count)
        for signal in (self._library.selection_changed, session.context.jobs.changed):
            signal.connect(self._enable)

    def begin(self, word: str) -> None:
        self.label, self._learnt = Spellings(self._library.vocabulary())(word), False
        self._count()
        self.show()
        self._session.experiments.warm_up()

    def end(self) -> None:
        self.label = ""
        self.hide()

    def _judge(self, verdict: int) -> None:
        title = f"{'Confirm' if verdict == PRESENT else 'Reject'} “{self.label}”"
        self._library.give_verdict([self.label], verdict, title)

    def _learn(self) -> None:
        self._learning = self._session.searcher.teach(self.label, partial(self._show, self.label))
        self._enable()

    def _show(self, label: str) -> None:
        if label == self.label:
            self._learnt = True
            self._count()
            self.taught.emit()

    def _count(self) -> None:
        if not self.label:
            return
        said = [recording.labels for recording in self._library.recordings.values()]
        self._examples = sum(self.label in each.present for each in said)
        against = sum(self.label in each.absent for each in said)
        advice = (
            f"To improve “{self.label}”, say Yes or No to some of these, and Learn again."
            if self._learnt
            else f"Select a few recordings with “{self.label}” and say Yes. Then Learn."
        )
        self.prompt.setText(f"{advice} So far {self._examples} yes, {against} no.")
        self._enable()

    def _enable(self) -> None:
        if self.label:
            busy = self._learning in self._session.context.jobs.shown()
            self.learn.setEnabled(self._examples >= _LEAST_EXAMPLES and not busy)
            for each in (self.yes, self.no):
                each.setEnabled(bool(self._library.selection))
