"""The dialog of starter models, pretrained networks and sample data."""

from functools import partial

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QDialog, QListView, QProgressBar, QWidget

from tagstudio.models.cards import CARDS
from tagstudio.models.catalogue import is_available, ready_model, size_bytes
from tagstudio.models.model import Model
from tagstudio.networks.birdnet import BIRDNET
from tagstudio.networks.install import NETWORKS
from tagstudio.project.recordings import Place
from tagstudio.ui import dialogs
from tagstudio.ui.models.description import card_text, facts, label_list, score_lines
from tagstudio.ui.models.range_dialog import RangeDialog
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, button, column, label, named, row, shrinkable
from tagstudio.workflows.samples import SAMPLES
from tagstudio.workflows.starter_editions import earlier_name, with_newer_edition

_NAMES = (*CARDS, *SAMPLES)
_NETWORK_FILES = ("Networks", frozenset({".onnx", ".tflite", ".zip"}))


class ReadyDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Ready Models")
        basics.open_at(self, 800, 500)
        self._session, self._downloads = session, session.downloads
        self._details: dict[str, str] = {}
        titles = [*CARDS, *(f"Sample: {sample.title}" for sample in SAMPLES.values())]
        self.list = named(QListView(spacing=3), "Ready models and samples")
        self.list.setModel(QStringListModel(titles, self))
        self.list.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.list.setFixedWidth(210)
        self.title, self.state = label(scale=1.3), shrinkable(label(quiet=True, wrap=True))
        self.text = shrinkable(label(wrap=True))
        self.problem = shrinkable(label(scale=1, wrap=True))
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = named(QProgressBar(maximum=1000, textVisible=False), "Download")
        self.main = button("", self._act, primary=True)
        self.from_file = button("From a File…", self._install_file, tip="If you have it already")
        self.species = button("Use for a Place or List…", self._narrow)
        self.uninstall = button("Uninstall", lambda: self._downloads.uninstall(self.name))
        buttons = row(
            self.main,
            self.species,
            self.from_file,
            self.uninstall,
            STRETCH,
            button("Close", self.close),
        )
        text = basics.scrolling(column(self.text, STRETCH), "Description")
        self.text.setContentsMargins(0, 0, GAP, 0)
        right = column(self.title, self.state, (text, 1), self.problem, self.bar, buttons)
        self.setLayout(row(self.list, (right, 1), margin=GAP + 4, spacing=2 * GAP))
        self.main.setDefault(True)

        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._refresh)
        self.list.selectionModel().currentChanged.connect(self._refresh)
        self._downloads.changed.connect(self._refresh)
        session.context.jobs.changed.connect(self._refresh)

    @property
    def name(self) -> str:
        return _NAMES[max(self.list.currentIndex().row(), 0)]

    def show_at(self, name: str) -> None:
        self.list.setCurrentIndex(self.list.model().index(_NAMES.index(name or self.name), 0))
        self.show()
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            self._timer.stop()
            return
        name, job = self.name, self._downloads.job(self.name)
        here = SAMPLES[name].folder.is_dir() if name in SAMPLES else is_available(name)
        self._describe_sample(here) if name in SAMPLES else self._describe_model(here)
        if job:
            self.main.setText("Cancel")
            self.state.setText(job.step.stage or "Starting")
            self.bar.setValue(round(1000 * job.step.fraction))
            self._timer.start()
        else:
            self._timer.stop()
        self.bar.setVisible(job is not None)
        self.problem.setText(problem := self._downloads.problems.get(name, ""))
        self.problem.setVisible(bool(problem))
        self.from_file.setVisible(name in NETWORKS and not here and not job)
        self.uninstall.setVisible(name in NETWORKS and here and not job)
        self.species.setVisible(name == BIRDNET.name and here)

    def _describe_sample(self, here: bool) -> None:
        sample = SAMPLES[self.name]
        self.title.setText(sample.title)
        self.text.setText(f"{sample.summary}\n\n{sample.credit}\nTerms: {sample.terms}")
        download = (
            f"A download of about {sample.size_bytes / 1e6:.0f} MB from {sample.downloads[0].host}."
        )
        self.state.setText("Downloaded." if here else download)
        self.main.setText(("Open" if here else "Download") + (" and Train" if sample.plan else ""))

    def _describe_model(self, here: bool) -> None:
        name, size = self.name, f"{size_bytes(self.name) / 1e6:.0f} MB"
        self.title.setText(name)
        if here and name not in self._details:
            self._details[name] = ""
            self._session.context.jobs.start(
                lambda _: ready_model(name), partial(self._loaded, name)
            )
        self.text.setText(card_text(CARDS[name]) + self._details.get(name, ""))
        if name in NETWORKS:
            download = f"Not installed. A download of {size} from {NETWORKS[name].download.host}."
            self.state.setText("Installed." if here else download)
        else:
            self.state.setText(f"Built in, {size}.")
        self.main.setText("Use" if here else "Download")
        if self._is_newer():
            self.state.setText(f"Built in, {size}. Newer than this project's {earlier_name(name)}.")
            self.main.setText("Use the New One")

    def _is_newer(self) -> bool:
        return self.name in with_newer_edition(self._session.tagger.entries)

    def _loaded(self, name: str, model: Model) -> None:
        scores = (
            f"\nOn held-out recordings. {'; '.join(score_lines(model))}" if model.scores else ""
        )
        self._details[name] = f"\n\n{facts(model)}{scores}\n\nLabels: {label_list(model)}"
        self._refresh()

    def _act(self) -> None:
        if job := self._downloads.job(name := self.name):
            job.cancel()
            self._refresh()
        elif name in SAMPLES:
            self._downloads.open_sample(name)
        elif self._is_newer():
            self._session.starter_offer.accept(name, choose=True)
            self.close()
        elif is_available(name):
            self._session.tagger.choose_ready(name)
            self.close()
        else:
            self._downloads.install(name)

    def _install_file(self) -> None:
        for path in dialogs.ask_files(self, f"The File of {self.name}", _NETWORK_FILES)[:1]:
            self._downloads.install(self.name, path)

    def _narrow(self) -> None:
        current = self._session.library.current
        dialog = RangeDialog(self, current.place if current else Place())
        if dialog.exec():
            self._downloads.use_birdnet(dialog.range)
            self.close()
