"""Shows every workspace, tab and dialog of a window in turn."""

from PySide6.QtWidgets import QTabWidget

from tagstudio.errors import DamagedError
from tagstudio.project.recordings import Place
from tagstudio.segments import Segment
from tagstudio.ui.calls.columns_dialog import ColumnsDialog
from tagstudio.ui.calls.export_dialog import ExportDialog
from tagstudio.ui.calls.scan_dialog import ScanDialog
from tagstudio.ui.commands.palette import Palette
from tagstudio.ui.evaluate.sweep_dialog import SweepDialog
from tagstudio.ui.help.preferences import PreferencesDialog
from tagstudio.ui.help.shortcuts import ShortcutSheet
from tagstudio.ui.library.effort_dialog import EffortDialog
from tagstudio.ui.library.import_dialog import ImportDialog
from tagstudio.ui.models.range_dialog import RangeDialog
from tagstudio.ui.project.export_dialog import TableExportDialog
from tagstudio.ui.project.labels_dialog import LabelsDialog
from tagstudio.ui.project.recovery_dialog import RecoveryDialog
from tagstudio.ui.project.sources_dialog import SourcesDialog
from tagstudio.ui.widgets.figure import draw_figure
from tagstudio.ui.widgets.figure_dialog import FigureDialog
from tests.support import hiss, write_wav

_RESULTS = """Start (s),End (s),Scientific name,Common name,Confidence
0,1,Periparus ater,Coal Tit,0.6
1,2,Phylloscopus sibilatrix,Wood Warbler,0.9"""


def open_survey(window, folder, wait):
    """Two sites with detections, a box, and a search for it."""
    for number, site in enumerate(("Alder carr", "Beech hanger")):
        (card := folder / "Dawn survey" / site).mkdir(parents=True)
        path = write_wav(card / f"2026050{number + 1}_050000.wav", hiss(2, seed=number))
        path.with_suffix(".BirdNET.results.csv").write_text(_RESULTS)
    window.session.open([folder / "Dawn survey"])
    wait()
    window.show_workspace("calls")
    window.session.tagger.choose(window.session.tagger.entries[-1].id)
    window.session.boxes.draw(Segment(0.5, 0.8, low_hz=2000, high_hz=4000, label="Coal Tit"))
    wait()
    window.session.boxes.select(list(window.session.boxes.in_view))
    window.commands["find_like_these"].trigger()
    wait()
    window.banners.clear()


def tabs(window, workspace, wait):
    """Yields a title while each is on show."""
    window.show_workspace(workspace)
    wait()
    yield workspace
    seen = set()

    def visit(root, path):
        for each in root.findChildren(QTabWidget):
            if each.isVisible() and each not in seen:
                seen.add(each)
                first = each.currentIndex()
                for index in (*range(first + 1, each.count()), *range(first + 1)):
                    each.setCurrentIndex(index)
                    wait()
                    yield (title := f"{path}/{each.tabText(index)}")
                    yield from visit(each.currentWidget(), title)

    yield from visit(window, workspace)


def dialogs(window, table, wait):
    """Yields each while it is on show. `table` is any label table."""
    session, context, panes = window.session, window.session.context, window.panes
    chart = panes.evaluate.glance.roc
    for make in (
        lambda: ColumnsDialog(window, context.jobs, table),
        lambda: EffortDialog(window, context, session.library.collection_id),
        lambda: ExportDialog(window, session),
        lambda: FigureDialog(chart, "ROC", lambda page: draw_figure(chart, "PNG", page)),
        lambda: ImportDialog(window, session, table),
        lambda: LabelsDialog(window, context),
        lambda: Palette(window),
        lambda: PreferencesDialog(window, context),
        lambda: RangeDialog(window, Place()),
        lambda: RecoveryDialog(window, DamagedError(table, "is damaged")),
        lambda: ScanDialog(window, session),
        lambda: ShortcutSheet(window),
        lambda: SourcesDialog(window, context, session.library),
        lambda: SweepDialog(window, panes.train.plan, "bow-logistic"),
        lambda: TableExportDialog(window, session),
        lambda: panes.live.sound_check,
        lambda: window.changes_dialog,
        lambda: window.library.column_chooser,
        lambda: window.ready_dialog.show_at("") or window.ready_dialog,
    ):
        (dialog := make()).show()
        wait()
        yield dialog
        dialog.reject()
