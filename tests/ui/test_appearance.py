"""A window that changes between light and dark looks like one that started that way."""

import shutil

from tagstudio.ui.settings import Preferences
from tagstudio.ui.toolbar import WORKSPACES
from tests.ui.driving import settle


def pictures(qtbot, window):
    found = {}
    for workspace in reversed(WORKSPACES):
        window.show_workspace(workspace)
        settle(qtbot, window)
        window.setFocus()
        found[workspace] = window.grab().toImage()
    return found


def test_every_workspace_follows_a_switch_both_ways(
    qtbot, open_window, _trained_project, tmp_path, monkeypatch
):
    started, switched = {}, {}
    for first, then in (("dark", "light"), ("light", "dark")):
        Preferences(first).save()
        window = open_window(shutil.copy(_trained_project, tmp_path / f"{first}.tagstudio"))
        monkeypatch.setattr(window.session.experiments, "warm_up", lambda: None)
        window.panes.browse.setCurrentWidget(window.panes.browse.map)
        started[first] = pictures(qtbot, window)
        Preferences(then).save()
        window.follow_preferences()
        switched[then] = pictures(qtbot, window)
        window.close()
    Preferences("light").save()
    window.follow_preferences()
    assert started["dark"]["browse"] != started["light"]["browse"]
    assert not [(a, w) for a in started for w in WORKSPACES if started[a][w] != switched[a][w]]
