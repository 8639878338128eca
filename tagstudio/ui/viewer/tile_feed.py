"""Computes, one after another, the tiles that a view lacks."""

from collections.abc import Callable, Sequence

from tagstudio.audio.decode import open_audio
from tagstudio.audio.reader import Reader
from tagstudio.progress import Progress
from tagstudio.spectra.tiles import Tile, TileCache, TileKey, compute_tile
from tagstudio.ui.state.jobs import Job, Jobs


class TileFeed:
    def __init__(
        self,
        jobs: Jobs,
        cache: TileCache,
        on_tile: Callable[[], object],
        on_error: Callable[[Exception], object],
    ) -> None:
        self._jobs, self._cache = jobs, cache
        self._on_tile, self._on_error = on_tile, on_error
        self._job: Job | None = None
        self._key: TileKey | None = None
        self._failed: set[TileKey] = set()
        # An open file passes from job to job, since reading on is quicker than seeking.
        self._idle: list[Reader] = []

    def want(self, keys: Sequence[TileKey]) -> None:
        """Request these tiles. One that is being computed is cancelled if it is not among them."""
        keys = [key for key in keys if key not in self._failed]
        if self._job and not self._job.cancelled and self._key in keys:
            return
        if self._job:
            self._job.cancel()
        self._job, self._key = None, next(iter(keys), None)
        if key := self._key:
            self._job = self._jobs.start(
                lambda progress: self._compute(key, progress),
                lambda tile: self._done(key, tile),
                on_error=lambda error: self._fail(key, error),
            )

    def release(self) -> None:
        """Close the audio file."""
        self.want([])
        self._failed.clear()
        idle, self._idle = self._idle, []
        for reader in idle:
            reader.close()

    def _compute(self, key: TileKey, progress: Progress) -> Tile:
        idle = self._idle
        try:
            reader = idle.pop()
        except IndexError:
            reader = open_audio(key.picture.path)
        if reader.path != key.picture.path:
            reader = open_audio(key.picture.path)
        try:
            return compute_tile(reader, key, progress.check)
        finally:
            idle.append(reader)

    def _done(self, key: TileKey, tile: Tile) -> None:
        self._job = None
        self._cache.put(key, tile)
        self._on_tile()

    def _fail(self, key: TileKey, error: Exception) -> None:
        self._job = None
        self._failed.add(key)
        self._on_error(error)
        self._on_tile()
