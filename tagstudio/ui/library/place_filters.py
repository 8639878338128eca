"""Filter the library by site, dates and hours of the day."""

from datetime import date

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from tagstudio.browse.place_index import PlaceFilter, PlaceIndex
from tagstudio.ui.widgets import basics
from tagstudio.ui.wording import NO_SITE


class PlaceFilters(QWidget):
    changed = Signal(PlaceFilter)

    def __init__(self) -> None:
        super().__init__()
        hours = [(f"{hour:02}:00", hour) for hour in range(25)]
        self.site = basics.combo("Site")
        self.first_day, self.last_day = basics.combo("First day"), basics.combo("Last day")
        self.from_hour = basics.combo(
            "Recordings that start from this hour",
            [("From 00:00", None), *((f"From {text}", hour) for text, hour in hours[1:24])],
        )
        self.until_hour = basics.combo(
            "Recordings that start before this hour, which may be after midnight",
            [("Until 24:00", None), *((f"Until {text}", hour) for text, hour in hours[1:24])],
        )
        self._boxes = (self.site, self.first_day, self.last_day, self.from_hour, self.until_hour)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.addWidget(self.site, 0, 0, 1, 2)
        for number, box in enumerate(self._boxes[1:]):
            grid.addWidget(box, 1 + number // 2, number % 2)
        for box in self._boxes:
            basics.shrinkable(box).activated.connect(lambda: self.changed.emit(self.wanted))
        self.hide()

    @property
    def wanted(self) -> PlaceFilter:
        first, last = (_day_in(box) for box in (self.first_day, self.last_day))
        hours = (self.from_hour.currentData(), self.until_hour.currentData())
        return PlaceFilter(self.site.currentData(), first, last, *hours)

    def offer(self, index: PlaceIndex) -> None:
        """Offer a collection's sites and days. A choice that is among them stays."""
        before = self.wanted
        sites = ((site or NO_SITE, site) for site in index.sites)
        basics.fill(self.site, [("All sites", None), *sites], before.site)
        for box, text in ((self.first_day, "First day"), (self.last_day, "Last day")):
            days = ((day.isoformat(), day.toordinal()) for day in index.days)
            basics.fill(box, [(text, None), *days], box.currentData())
        for box in self._boxes[1:]:
            box.setVisible(bool(index.days))
            if not index.days:
                box.setCurrentIndex(0)
        self.site.setVisible(any(index.sites))
        self.setVisible(any(index.sites) or bool(index.days))
        if self.wanted != before:
            self.changed.emit(self.wanted)

    def clear(self) -> None:
        if self.wanted != PlaceFilter():
            for box in self._boxes:
                box.setCurrentIndex(0)
            self.changed.emit(self.wanted)


def _day_in(box: QComboBox) -> date | None:
    return date.fromordinal(box.currentData()) if box.currentData() else None
