"""Offer a damaged project's last good backup, and whatever can be salvaged of it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from tagstudio.errors import DamagedError
from tagstudio.project.backups import Backup
from tagstudio.project.recovery import last_good_backup, restore_backup
from tagstudio.ui.state.jobs import Jobs
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import STRETCH, button, column, label, row
from tagstudio.workflows.projects import recover_project, recovered_path


class RecoveryDialog(QDialog):
    """Once it is accepted, `target` is a whole project and `outcome` says what it holds."""

    def __init__(self, parent: QWidget | None, error: DamagedError) -> None:
        super().__init__(parent)
        self.setWindowTitle("Damaged Project")
        self.setMinimumWidth(560)
        self._path, self._jobs = error.path, Jobs(self)
        self._backup: Backup | None = None
        self.target, self.outcome = recovered_path(error.path), ""
        text = (
            f"{error}\n\nRecover saves whatever can still be read, and fills the gaps from the "
            f"last good backup, if any. The result is a new project, {self.target.name}. The "
            "damaged file is kept as it is."
        )
        self.status = label("Looking for a backup…", quiet=True, wrap=True)
        self.recover = button("Recover", partial(self._run, self._recover), primary=True)
        self.recover.setDefault(True)
        self.restore = button("Use the Backup Alone", partial(self._run, self._restore))
        self.restore.setEnabled(False)
        buttons = row(STRETCH, button("Cancel", self.reject), self.restore, self.recover)
        self.setLayout(column(label(text, wrap=True), self.status, buttons, margin=2 * GAP))
        self._jobs.start(lambda _: last_good_backup(error.path), self._offer, on_error=self._failed)

    def done(self, result: int) -> None:
        self._jobs.cancel_all()
        super().done(result)

    def _offer(self, backup: Backup | None) -> None:
        self._backup = backup
        self.restore.setEnabled(bool(backup) and self.recover.isEnabled())
        self.status.setText(
            f"The last good backup is of {backup}." if backup else "There is no backup."
        )

    def _recover(self, target: Path) -> str:
        return recover_project(self._path, target)

    def _restore(self, target: Path) -> str:
        assert self._backup
        restore_backup(self._backup, target)
        return f"This is the backup of {self._backup}. {self._path.name} is kept as it was."

    def _run(self, work: Callable[[Path], str]) -> None:
        self.recover.setEnabled(False)
        self.restore.setEnabled(False)
        self.status.setText("Recovering…")
        self._jobs.start(lambda _: work(self.target), self._finished, on_error=self._failed)

    def _finished(self, outcome: str) -> None:
        self.outcome = outcome
        self.accept()

    def _failed(self, error: Exception) -> None:
        self.recover.setEnabled(True)
        self.restore.setEnabled(bool(self._backup))
        self.status.setText(str(error))
