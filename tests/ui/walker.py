"""Someone who uses the window at random, and answers whatever it asks."""

import shutil

import shiboken6
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QTabBar,
    QWidget,
)

from tagstudio.ui.commands.palette import Palette
from tagstudio.ui.models.ready_dialog import ReadyDialog
from tagstudio.ui.state.jobs import Lane
from tests.support import hiss, write_wav
from tests.ui.driving import LEFT, PLAIN, drag, press

_KEYS = (
    "Y",
    "N",
    "U",
    "R",
    "L",
    "S",
    "M",
    "G",
    "F",
    "1",
    "0",
    "Del",
    "Ctrl+Z",
    "Ctrl+Shift+Z",
    "Down",
)
_TEXTS = ("wren", "Coal Tit", "tri", "<b>R&B</b>", "=1+1", "44.2, -3.1", "2026-05-01 04:30", "a;b")
_AVOIDED = ("Quit", "Open the Demo", "Try the Demo", "Try a Synthetic", "Try an Example")
_CLICKED = (QAbstractButton, QAbstractItemView, QComboBox, QGraphicsView, QLineEdit, QTabBar)


def make_season(folder, birds_table):
    """Two sites with the same file names, and a table of each kind."""
    clips = sorted(birds_table.parent.glob("*.wav"))
    labels = dict(line.split(",")[:2] for line in birds_table.read_text().splitlines())
    lines = ["file,labels"]
    for number, clip in enumerate(clips[:12]):
        name = f"cards/{('north', 'south')[number % 2]}/REC{number // 2}.wav"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(clip, folder / name)
        lines.append(f"{name},{labels[clip.name]}")
        header = "Start (s),End (s),Scientific name,Common name,Confidence"
        rows = f"0,1,Periparus ater,Coal Tit,0.{number + 20}\n2,3,Strix aluco,Tawny Owl,0.8"
        (folder / name).with_suffix(".BirdNET.results.csv").write_text(f"{header}\n{rows}")
    write_wav(folder / "cards/bat.wav", hiss(2, 384_000), 384_000)
    (folder / "labels.csv").write_text("\n".join(lines))
    (folder / "boxes.csv").write_text("file,start,end,label\ncards/north/REC0.wav,0.5,1,wren")
    (folder / "odd.csv").write_text("file,start,end,Art\ncards/north/REC1.wav,0.5,1,Amsel")
    (folder / "out").mkdir()
    return folder


class Walker:
    def __init__(self, qtbot, window, folder, rng, done):
        self._qtbot, self._window, self._folder, self._rng, self._done = (
            qtbot,
            window,
            folder,
            rng,
            done,
        )
        self._menus, self._turns, self._dead, self._rest = {}, {}, [], 0
        window.session.context.edited.connect(lambda _change: done.update(["edits"]))
        self._answering = QTimer(window, interval=15)
        self._answering.timeout.connect(lambda: QTimer.singleShot(0, window, self._answer))
        self._answering.start()

    def act(self):
        steps = (self._menu, self._click, self._drag, self._key, self._wheel, self._context_menu)
        (step,) = self._rng.choices(steps, (30, 35, 12, 15, 3, 5))
        if self._rng.random() < 0.08:
            self._window.show_workspace("calls")
        if self._rng.random() < 0.01:
            write_wav(self._folder / "cards/north/REC0.wav", hiss(4, seed=self._rng.randrange(99)))
        step()
        self._done[step.__name__[1:]] += 1
        self._qtbot.wait(self._rng.choice((1, 5, 20, 80)))
        self._qtbot.waitUntil(lambda: not self._asking(), timeout=60_000)
        self._window.activateWindow()
        self._check_menus()

    def finish(self):
        """Stop what would go on for ever, or for long."""
        session = self._window.session
        session.live.stop()
        session.player.pause()
        for _ in range(3):
            for job in session.context.jobs.shown(Lane.TRAINING):
                job.cancel()
            self._qtbot.wait(30)
        self._qtbot.waitUntil(lambda: not self._asking(), timeout=60_000)

    def _check_menus(self):
        """No widget's own menu ever loses an entry."""
        for widget in self._window.findChildren(QWidget):
            if widget.contextMenuPolicy() == Qt.ContextMenuPolicy.ActionsContextMenu:
                entries = len(widget.actions())
                assert entries >= self._menus.get(widget, 0), widget.accessibleName()
                self._menus[widget] = entries
        assert all(map(shiboken6.isValid, self._window.commands.values()))
        assert not self._dead

    def _menu(self):
        bar = self._window.menuBar()
        title = self._rng.choice(bar.actions())
        QTest.mouseClick(bar, LEFT, PLAIN, bar.actionGeometry(title).center())

    def _click(self, within=None):
        root = within or self._window
        widgets = [
            widget
            for widget in root.findChildren(QWidget)
            if isinstance(widget, _CLICKED)
            and widget.isEnabled()
            and not widget.visibleRegion().isEmpty()
            and not (isinstance(widget, QAbstractButton) and widget.text().startswith(_AVOIDED))
            and not widget.objectName().startswith("qt_dockwidget")
        ]
        if not widgets:
            return
        widget = self._rng.choice(widgets)
        target = widget.viewport() if hasattr(widget, "viewport") else widget
        modifier = self._rng.choice((PLAIN, PLAIN, PLAIN, Qt.KeyboardModifier.ControlModifier))
        widget.setFocus()
        QTest.mouseClick(target, LEFT, modifier, self._point(target))
        if isinstance(widget, QLineEdit):
            widget.selectAll()
            QTest.keyClicks(widget, self._rng.choice(_TEXTS))
            QTest.keyClick(widget, Qt.Key.Key_Return)

    def _drag(self):
        if (
            "viewer" in vars(self._window.panes)
            and (picture := self._window.panes.viewer.spectrogram).isVisible()
        ):
            corners = [(self._rng.uniform(*picture.span_s), self._rng.random()) for _ in "ab"]
            modifier = self._rng.choice((PLAIN, PLAIN, Qt.KeyboardModifier.ShiftModifier))
            drag(picture, picture.view, *corners, modifier)

    def _key(self):
        press(self._window, self._rng.choice(_KEYS))

    def _wheel(self):
        if views := [view for view in self._window.findChildren(QGraphicsView) if view.isVisible()]:
            target = self._rng.choice(views).viewport()
            at, turn = QPointF(self._point(target)), QPoint(0, self._rng.choice((-600, 120, 1200)))
            phase, no_button = Qt.ScrollPhase.NoScrollPhase, Qt.MouseButton.NoButton
            event = QWheelEvent(
                at, target.mapToGlobal(at), QPoint(), turn, no_button, PLAIN, phase, False
            )
            QApplication.sendEvent(target, event)

    def _context_menu(self):
        if widgets := [w for w in self._menus if shiboken6.isValid(w) and w.isVisible()]:
            widget = self._rng.choice(widgets)
            at = self._point(widget)
            event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, at, widget.mapToGlobal(at))
            QApplication.sendEvent(widget, event)

    def _point(self, widget):
        """Nearer the top, where a list has its rows."""
        across, down = self._rng.uniform(0.1, 0.9), self._rng.uniform(0.3, 0.95) ** 2
        return QPoint(int(across * widget.width()), int(down * widget.height()))

    def _asking(self):
        others = (
            w for w in QApplication.topLevelWidgets() if isinstance(w, QDialog) and w.isVisible()
        )
        return (
            QApplication.activePopupWidget()
            or QApplication.activeModalWidget()
            or next(others, None)
        )

    def _answer(self):
        if (asking := self._asking()) is None:
            self._turns.clear()
            return
        if self._rest:  # nobody can reach the window below before a dialog is gone
            self._rest -= 1
            return
        self._turns[asking] = turn = self._turns.get(asking, 0) + 1
        if isinstance(asking, QMenu):
            self._choose_from(asking)
        elif isinstance(asking, QFileDialog):
            self._choose_a_file(asking, turn)
        elif not isinstance(asking, QDialog):  # the list of a combo box or a completer
            focus = asking.focusWidget() or asking
            for key in (*[Qt.Key.Key_Down] * self._rng.randrange(3), Qt.Key.Key_Return):
                QTest.keyClick(focus, key)
            if turn > 2:
                asking.hide()
        elif asking.findChild(QDialog):  # it has asked something in its turn, and is waiting
            return
        elif isinstance(asking, (ReadyDialog, Palette)) or turn > 8:  # which could download
            asking.reject()
        elif turn > 2:
            self._click(asking)

    def _choose_from(self, menu):
        entries = [each for each in menu.actions() if not each.isSeparator()]
        self._dead += [] if entries else [menu.title()]
        usable = [e for e in entries if e.isEnabled() and not e.iconText().startswith(_AVOIDED)]
        if usable and self._rng.random() < 0.9:
            menu.setActiveAction(self._rng.choice(usable))
            QTest.keyClick(menu, Qt.Key.Key_Return)
        else:
            menu.close()

    def _choose_a_file(self, dialog, turn):
        self._rest = 3 * (turn >= 3)
        if turn == 3:
            self._done["file dialog"] += 1
            if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
                paths = [
                    self._folder / name
                    for name in ("out/a", "out/b", "boxes.csv", "season.tagstudio")
                ]
            elif dialog.fileMode() == QFileDialog.FileMode.Directory:
                paths = [self._folder / name for name in ("cards", "cards/south", "out", ".")]
            else:
                paths = sorted(
                    p for p in self._folder.rglob("*.*") if p.is_file() and ".backups" not in str(p)
                )
                suffix = self._rng.choice(sorted({path.suffix for path in paths}))
                paths = [path for path in paths if path.suffix == suffix]
            field = dialog.findChild(QLineEdit, "fileNameEdit")
            field.setText(str(self._rng.choice(paths)))
            dialog.accept()
        elif turn == 1:
            dialog.setDirectory(str(self._folder))  # Qt then opens and closes the project's files
        elif turn > 3:
            dialog.reject()
