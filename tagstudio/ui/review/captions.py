"""Where and when a sound was recorded, in the words of a grid's cells."""

from datetime import datetime, timedelta

from tagstudio.project.recordings import Recording


def moment_of(recording: Recording, at_s: float) -> datetime | None:
    started = recording.place.started
    return started and started + timedelta(seconds=at_s)


def day_text(moment: datetime) -> str:
    return f"{moment.day} {moment:%b}"


def site_and_time(recording: Recording, at_s: float) -> str:
    """In full, as far as they are known."""
    moment = moment_of(recording, at_s)
    when = f"{moment:%Y-%m-%d %H:%M:%S}" if moment else ""
    return ", ".join(filter(None, (recording.place.site, when)))
