"""M3U playlists."""

import os
from collections.abc import Iterable
from pathlib import Path

from tagstudio.files import without_home
from tagstudio.formats.text import text_file


def write_playlist(path: Path, entries: Iterable[tuple[Path, float, str]]) -> None:
    """Each entry is a file, its length in seconds and its title."""
    with text_file(path) as file:
        file.write("#EXTM3U\n")
        for audio, seconds, title in entries:
            # A line break in a name would start another entry. An address has none.
            where = without_home(os.fspath(audio), path.parent)
            if {"\n", "\r"} & set(where):
                where = audio.as_uri()
            elif where.startswith(("~", "#")):  # which a player would not take for a path
                where = os.fspath(audio)
            file.write(f"#EXTINF:{round(seconds) or -1},{' '.join(title.split())}\n{where}\n")
