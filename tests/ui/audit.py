"""What a screen reader, a keyboard or a small screen would miss in a widget that is on show."""

from collections import Counter
from itertools import combinations

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QDateTimeEdit,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenuBar,
    QProgressBar,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QScrollBar,
    QSplitterHandle,
    QStyle,
    QStyleOptionButton,
    QStyleOptionComboBox,
    QTabBar,
    QTabWidget,
    QToolButton,
    QWidget,
)

from tagstudio.ui.widgets.combo_box import ElidedComboBox

_LEAST_ELIDED_PX = 80
_CONTROLS = (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QTabBar,
)
_WHOLES = (QAbstractSpinBox, QComboBox, QLineEdit, QTabBar, QMenuBar)
_MOUSE_HANDLERS = ("mousePressEvent", "mouseReleaseEvent", "mouseDoubleClickEvent")
_BUTTON_TEXTS = {
    QPushButton: QStyle.SubElement.SE_PushButtonContents,
    QCheckBox: QStyle.SubElement.SE_CheckBoxContents,
    QRadioButton: QStyle.SubElement.SE_RadioButtonContents,
}


def audit(root):
    """One line for each fault in `root` and its visible children."""
    return [*unnamed(root), *unreachable(root), *cut_off(root)]


def unnamed(root):
    """Controls and pictures with no accessible name, and siblings that share one."""
    widgets = [w for w in _shown(root) if _is_control(w) or _is_picture(w)]
    names = Counter((w.parentWidget(), _name(w)) for w in widgets if not isinstance(w, QTabBar))
    return [
        f"{'same name' if _name(w) else 'no name'}: {_describe(w)}"
        for w in widgets
        if not _name(w) or names[w.parentWidget(), _name(w)] > 1
    ]


def unreachable(root):
    """Enabled controls that Tab never reaches, and those that it does not leave."""
    window = root.window()
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    before, stops, traps = window.focusWidget(), [], []
    if before is None:
        QTest.keyClick(window, Qt.Key.Key_Tab)
    while (stop := window.focusWidget()) and stop not in stops:
        stops.append(stop)
        for _ in range(stop.sectionCount() if isinstance(stop, QDateTimeEdit) else 1):
            if window.focusWidget() is stop:
                QTest.keyClick(stop, Qt.Key.Key_Tab)
        if window.focusWidget() is stop:
            traps.append(stop)
            window.focusNextChild()
    if before:
        before.setFocus()
    reached = {_tab_stop(stop) for stop in stops}
    missed = [
        w for w in _shown(root) if _is_control(w) and w.isEnabled() and _tab_stop(w) not in reached
    ]
    alone = len(stops) == 1 and not missed
    return [
        *(f"Tab trap: {_describe(w)}" for w in traps if not alone),
        *(f"Tab never reaches: {_describe(w)}" for w in missed),
    ]


def cut_off(root):
    """Text without room, and widgets that lie outside their parent or on one another.

    Text may be shortened where a tooltip has it whole: in a combo box, a header, or a label that
    paints its own ellipsis.
    """
    QApplication.sendPostedEvents()
    faults = []
    for widget in _shown(root):
        faults += [f"cut off: {text!r} in {_describe(widget)}" for text in _cut_texts(widget)]
        if widget is not root and not _is_part(widget) and _sticks_out(widget):
            faults.append(f"outside its parent: {_describe(widget)}")
        faults += [
            f"overlap: {_describe(one)} and {_describe(other)}"
            for one, other in combinations(_laid_out(widget.layout()), 2)
            if one.geometry().intersects(other.geometry())
        ]
    return faults


def _shown(root):
    assert root.isVisible()
    found, waiting = [], [root]
    while waiting:
        found.append(widget := waiting.pop())
        children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        waiting += [child for child in children if child.isVisible() and not child.isWindow()]
    return found


def _is_part(widget):
    """Qt's own piece of a larger control, which the keyboard works through that control."""
    parent = widget.parentWidget()
    return (
        isinstance(widget, (QScrollBar, QHeaderView, QSplitterHandle))
        or isinstance(parent, (*_WHOLES, QAbstractItemView))
        or widget.objectName().startswith(("qt_dockwidget", "qt_scrollarea"))
    )


def _overrides(widget, *methods):
    ours = (kind for kind in type(widget).__mro__ if not kind.__module__.startswith("PySide6"))
    return any(method in vars(kind) for kind in ours for method in methods)


def _is_control(widget):
    if _is_part(widget) or isinstance(widget, QScrollArea) or widget.isWindow():
        return False
    return isinstance(widget, _CONTROLS) or _overrides(widget, *_MOUSE_HANDLERS)


def _is_picture(widget):
    if isinstance(widget, QLabel):
        return not widget.pixmap().isNull() and not widget.objectName().startswith("qt_")
    painted = isinstance(widget, QProgressBar) or _overrides(widget, "paintEvent")
    return painted and not _is_part(widget)


def _name(widget):
    interface = QAccessible.queryAccessibleInterface(widget)
    if isinstance(widget, QComboBox):  # on Linux, Qt gives its value as its name
        labels = interface.relations(QAccessible.RelationFlag.Label)
        return widget.accessibleName() or "".join(
            label.text(QAccessible.Text.Name) for label, _ in labels
        )
    return interface.text(QAccessible.Text.Name).strip()


def _tab_stop(widget):
    """Arrows move among exclusive buttons, which Tab takes as one."""
    while widget.focusProxy():
        widget = widget.focusProxy()
    if isinstance(widget, QAbstractButton):
        if widget.group() and widget.group().exclusive():
            return widget.group()
        if widget.autoExclusive():
            return widget.parentWidget(), "exclusive"
    return widget


def _describe(widget):
    owner = widget.parentWidget()
    while owner and type(owner).__module__.startswith("PySide6") and owner.parentWidget():
        owner = owner.parentWidget()
    size = f"{widget.width()}x{widget.height()}"
    return f"{type(widget).__name__} {_name(widget)[:50]!r} {size} in {type(owner).__name__}"


def _sticks_out(widget):
    parent = widget.parentWidget()
    if isinstance(area := parent.parentWidget(), QAbstractScrollArea) and parent is area.viewport():
        fixed = area.horizontalScrollBarPolicy() == Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        return fixed and widget.width() > parent.width()
    inside = parent.rect().adjusted(-1, -1, 1, 1)
    return not widget.size().isEmpty() and not inside.contains(widget.geometry())


def _laid_out(layout):
    if layout is None or layout.inherits("QStackedLayout"):
        return []
    widgets = []
    for item in map(layout.itemAt, range(layout.count())):
        widget = item and item.widget()
        if widget and widget.isVisible() and not widget.isWindow():
            widgets.append(widget)
        elif item and not widget:
            widgets += _laid_out(item.layout())
    return widgets


def _width(widget, text):
    return widget.fontMetrics().size(Qt.TextFlag.TextShowMnemonic, text).width()


def _has_whole(tip, text):
    def words(given):
        return "".join(given.split())

    plain = QTextDocumentFragment.fromHtml(tip or "").toPlainText()
    return words(text) in words(plain) or words(text) in words(tip or "")


def _cut_texts(widget):
    squashed = widget.height() < widget.fontMetrics().height()
    if isinstance(widget, QLabel) and widget.text() and _label_is_cut(widget):
        yield widget.text()
    elif isinstance(widget, QAbstractButton) and widget.text() and not _is_part(widget):
        if _button_is_cut(widget):
            yield widget.text()
    elif isinstance(widget, QComboBox) and not widget.isEditable():
        widget.initStyleOption(option := QStyleOptionComboBox())
        field = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        text, room = widget.currentText(), widget.style().subControlRect(*field, widget).width()
        elided = isinstance(widget, ElidedComboBox) and room >= _LEAST_ELIDED_PX
        excused = elided or _has_whole(widget.toolTip(), text)
        if squashed or (_width(widget, text) > room and not excused):
            yield text
    elif isinstance(widget, QLineEdit):
        in_spin_box = isinstance(widget.parentWidget(), QAbstractSpinBox)
        text = widget.text() if in_spin_box else "" if widget.text() else widget.placeholderText()
        if text and (squashed or _width(widget, text) > widget.width() - 2):
            yield text
    elif isinstance(widget, QHeaderView) and widget.orientation() == Qt.Orientation.Horizontal:
        yield from () if _overrides(widget, "paintEvent", "paintSection") else _cut_titles(widget)
    elif isinstance(widget, QTabBar) and isinstance(widget.parentWidget(), QTabWidget):
        for tab in range(widget.count()):
            place, text = widget.tabRect(tab), widget.tabText(tab)
            outside = place.left() < 0 or place.right() > widget.width()
            if widget.isTabVisible(tab) and (outside or place.width() < _width(widget, text) + 4):
                yield text


def _label_is_cut(label):
    if label.wordWrap():
        too_narrow = label.minimumSizeHint().width() > label.width()
        return too_narrow or label.heightForWidth(label.width()) > label.height()
    needed = label.sizeHint()
    elided = _overrides(label, "paintEvent") and _has_whole(label.toolTip(), label.text())
    return needed.height() > label.height() or (needed.width() > label.width() + 1 and not elided)


def _button_is_cut(button):
    if isinstance(button, QToolButton):
        only_icon = button.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonIconOnly
        if only_icon and not button.icon().isNull():
            return False
    room = button.width() - 4
    for kind, element in _BUTTON_TEXTS.items():
        if isinstance(button, kind):
            button.initStyleOption(option := QStyleOptionButton())
            room = button.style().subElementRect(element, option, button).width()
    icon_px = 0 if button.icon().isNull() else button.iconSize().width()
    squashed = button.height() < button.fontMetrics().height()
    return squashed or _width(button, button.text()) + icon_px > room


def _cut_titles(header):
    margin = header.style().pixelMetric(QStyle.PixelMetric.PM_HeaderMargin, None, header)
    for section in range(header.count()):
        text, tip = (
            header.model().headerData(section, Qt.Orientation.Horizontal, role)
            for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole)
        )
        if isinstance(text, str) and not header.isSectionHidden(section):
            too_wide = _width(header, text) + margin > header.sectionSize(section)
            if too_wide and not _has_whole(tip, text):
                yield text
