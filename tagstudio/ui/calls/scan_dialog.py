"""Ask how a scan should run."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from tagstudio.models.species_range import has_ranges
from tagstudio.project import keys
from tagstudio.project.keys import ScanOptions
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.numbers import NumberBox
from tagstudio.ui.wording import count, duration, tooltip
from tagstudio.workflows.scanning import most_overlap_s


class ScanDialog(QDialog):
    """It starts from the options of the chosen model's last scan."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        entry, model, library = session.tagger.entry, session.tagger.model, session.library
        assert entry
        assert model
        self.setWindowTitle("Scan for Species")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        last = session.context.project.recall(keys.scan_options(library.collection_id, entry.id))
        known = library.recordings.values()
        placed = sum(1 for recording in known if recording.place.position)

        self.overlap = basics.named(NumberBox(suffix=" s", singleStep=0.5), "Overlap")
        self.overlap.setMaximum(most_overlap_s(model))
        self.overlap.setValue(last.overlap_s)
        self.overlap.setToolTip(
            tooltip("Finds calls that a window's edge would cut. Half a window doubles the time.")
        )
        self.local = basics.check_box(
            "Only species expected at each site and date",
            "By BirdNET's model of ranges, from each recording's own position and week.",
            checked=last.local_species and has_ranges(model),
        )
        self.local.setEnabled(has_ranges(model) and bool(placed or last.local_species))
        if not has_ranges(model):
            reach = "Only birdnet knows where and when species occur."
        elif placed < len(known):
            reach = (
                f"No position is known for {count(len(known) - placed, 'recording')}, where all "
                "species are searched for. File > Import Deployment Table gives positions."
            )
        else:
            reach = "Every recording has a position."
        length = duration(sum(recording.seconds for recording in known))
        what = (
            f"{entry.name} searches {count(len(known), 'recording')} ({length}). Those that "
            "it has searched in this way are skipped. Verdicts are kept."
        )
        form = QFormLayout(self)
        form.addRow(basics.label(what, wrap=True))
        form.addRow(f"Overlap of its {model.window_s:.3g} s windows", self.overlap)
        form.addRow(self.local)
        form.addRow(basics.label(reach, quiet=True, wrap=True))
        form.addRow(basics.dialog_buttons(self, "Scan"))
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))
        self.accepted.connect(lambda: session.review.scan(self.options))

    @property
    def options(self) -> ScanOptions:
        return ScanOptions(self.overlap.value(), self.local.isChecked())
