"""Redraw the pictures in docs/images, from real recordings in the real window.

python -m benchmarks.screenshots        needs a display
"""

import shutil
from functools import partial
from itertools import product
from pathlib import Path

import soundfile

from benchmarks import planted
from benchmarks.harness import data_folder, fresh_home
from benchmarks.window import wait_for_jobs, wait_until
from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.formats.annotations.files import read_annotations
from tagstudio.formats.datasets import read_dataset
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import text_file
from tagstudio.pipeline.train import Plan
from tagstudio.ui.application import Application
from tagstudio.ui.main_window import MainWindow
from tagstudio.ui.settings import Preferences, default_project
from tagstudio.ui.state.live_slots import SOUNDS
from tagstudio.ui.state.session import Session

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def save(window: MainWindow, name: str) -> None:
    wait_for_jobs(window)
    window.banners.clear()
    ticks = iter(range(150, -1, -1))
    wait_until(lambda: not next(ticks, 0))
    wait_for_jobs(window)
    IMAGES.mkdir(exist_ok=True)
    window.grab().save(str(IMAGES / f"{name}.png"))


def select(window: MainWindow, name: str) -> None:
    library = window.session.library
    library.select([r.id for r in library.recordings.values() if name in r.name][:1])
    wait_for_jobs(window)


def titles(folder: Path) -> Path:
    rows = [
        (e.path.name, e.details["title"], e.group)
        for e in read_dataset(data_folder() / "music-4q").examples
    ]
    with text_file(path := folder / "titles.csv") as file:
        write_rows(file, [("file", "title", "artist"), *rows])
    return path


def teach(window: MainWindow) -> None:
    """Files stand in for the microphone."""
    live, teacher = window.session.live, window.session.teacher
    window.show_workspace("live")
    wait_for_jobs(window)
    scenes = {name: data_folder() / f"scenes/{name}.opus" for name in ("metro", "park")}
    for name, path in scenes.items():
        live.start(path, then=partial(teacher.record_take, name))
        wait_for_jobs(window)
    teacher.train()
    wait_for_jobs(window)
    live.clear_ribbons()
    live.start(scenes["park"])
    wait_until(lambda: live.predictions and live.predictions[SOUNDS].span_s[1] > 9)


def find_like_these(window: MainWindow) -> None:
    session, folder = window.session, data_folder() / "finch"
    session.open(sorted(folder.glob("*.flac")))
    wait_for_jobs(window)
    window.show_workspace("calls")
    select(window, "finch-1")
    boxes = list(read_annotations(folder / "events.csv")[0].segments)
    for box in [box for box in boxes if box.label == boxes[-1].label][:5]:
        session.boxes.draw(box)
    wait_for_jobs(window)
    session.boxes.select(list(session.boxes.in_view))
    window.commands["find_like_these"].trigger()
    wait_for_jobs(window)
    window.panes.viewer.zoom(0.3)
    for _ in range(3):
        window.panes.calls.matches.grid.judge_chosen(PRESENT)


def season(folder: Path) -> Path:
    """Ten sites' cards for a month, with a gap, a flat battery, a dead microphone and clipping."""
    sources = sorted((data_folder() / "soundscapes").glob("S4A*.flac"))
    samples, rate_hz = soundfile.read(sources[5])
    soundfile.write(dead := folder / "dead.flac", 0 * samples, rate_hz)
    soundfile.write(
        loud := folder / "loud.flac",
        ((samples - samples.mean()) / samples.std()).clip(-1, 1),
        rate_hz,
    )
    sites = (
        "Alder",
        "Beech",
        "Church",
        "Dune",
        "Fen",
        "Glade",
        "Heath",
        "Island",
        "Pond",
        "Quarry",
    )
    for (number, site), day, hour in product(enumerate(sites), range(1, 31), (4, 5, 6)):
        if (
            day <= number % 3
            or (site == "Dune" and 12 < day < 17)
            or (site == "Heath" and day > 24)
        ):
            continue
        source = dead if site == "Island" and day > 26 else sources[hour + 2]
        source = loud if (day, hour) == (9, 5) and number % 2 else source
        (card := folder / "season" / site).mkdir(parents=True, exist_ok=True)
        (card / f"202605{day:02}_{hour:02}0000.flac").symlink_to(source.absolute())
    return folder / "season"


def calendar(window: MainWindow, folder: Path) -> None:
    window.session.open([season(folder)])
    wait_until(lambda: window.library.model.ids and window.workspace == "calls")
    window.reset_layout()
    save(window, "calendar")


def survey(window: MainWindow, folder: Path) -> None:
    session = window.session
    session.switch_project(Path(shutil.copy(planted.season()[0], folder)))
    wait_for_jobs(window)
    window.show_workspace("calls")
    window.reset_layout()
    window.panes.calls.setCurrentWidget(detected := window.panes.calls.detected)
    detected.common.setValue(0.7)
    wait_for_jobs(window)
    detected.table.selectRow(1)
    save(window, "detected")
    (review := session.review).begin("", "site")
    wait_for_jobs(window)
    review.give(review.queue.items[:3], PRESENT)
    review.give(review.queue.items[3:4], ABSENT)
    review.go_to(7)
    save(window, "review")
    window.panes.calls.setCurrentWidget(window.panes.calls.summary)
    save(window, "summary")


def main() -> None:
    with fresh_home() as folder:
        _application = Application()
        window = MainWindow(session := Session(default_project()))
        window.showNormal()
        window.resize(1360, 800)
        save(window, "welcome")
        session.open([data_folder() / "music-4q"])
        wait_for_jobs(window)
        window.reset_layout()
        session.experiments.train([Plan("auto")], evaluate=True)
        wait_for_jobs(window)
        window.show_workspace("evaluate")
        save(window, "evaluate")

        window.show_workspace("browse")
        session.tagger.remove()
        songs = sorted((data_folder() / "music-4q/audio").iterdir())[::30]
        session.open([data_folder() / "songs", *songs])
        wait_for_jobs(window)
        session.importer.import_catalogue(titles(folder))
        wait_for_jobs(window)
        select(window, "Vibe_Ace")
        window.library.filter.setText("jazz instrumental -electronic")
        session.player.seek(11.2)
        save(window, "browse")

        window.library.filter.clear()
        teach(window)
        window.grab().save(str(IMAGES / "live.png"))
        window.panes.live.present()
        presentation = window.panes.live.presentation
        assert presentation
        presentation.showNormal()
        presentation.resize(1280, 720)
        session.live.stop()
        session.live.clear_ribbons()
        session.live.start(data_folder() / "scenes/bus.opus")
        wait_until(lambda: 9 < session.live.heard_s < 9.9)
        presentation.grab().save(str(IMAGES / "present.png"))
        presentation.close()
        session.live.stop()

        session.tagger.choose(None)
        session.library.select(list(session.library.recordings))
        session.library.remove_selected()
        session.open([data_folder() / "boxes"])
        wait_for_jobs(window)
        Preferences("dark").save()
        window.follow_preferences()
        select(window, "spinetail")
        session.finder.run(session.library.selected)
        window.panes.viewer.spectrogram.show_span(0, 10)
        save(window, "calls")

        session.library.remove_collection()
        wait_for_jobs(window)
        find_like_these(window)
        save(window, "matches")

        session.library.remove_collection()
        wait_for_jobs(window)
        Preferences("light").save()
        window.follow_preferences()
        calendar(window, folder)
        survey(window, folder)
        window.close()


if __name__ == "__main__":
    main()
