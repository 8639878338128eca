"""The file beside a project that lets one program at a time change it.

On one machine the system's own lock decides, and ends with its process. That lock does not reach
through a synced folder, nor through every share, so the file also names its holder, who touches
it now and then. Another machine's claim lapses when that stops.
"""

import getpass
import json
import os
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from tagstudio.errors import FileError

RENEWED_EVERY_S = 30
LAPSES_AFTER_S = 300


class ProjectLock:
    def __init__(self, project: Path, program: str) -> None:
        """Raises `FileError`, naming the holder, if there is one."""
        self._project, self._path = project, project.with_name(f"{project.name}.lock")
        self._holder = {
            "program": program,
            "user": _user(),
            "machine": socket.gethostname(),
            "process": os.getpid(),
            "since": time.strftime("%Y-%m-%d %H:%M"),
            "token": os.urandom(8).hex(),
        }
        self._descriptor: int | None = None
        self.after_crash = self._take()
        """Whether the last holder ended without letting go"""

    def check(self) -> None:
        """Raises `FileError` if another program has taken over, as while this machine slept."""
        holder = self._read()
        if holder.get("token") == self._holder["token"]:
            return
        self._close()
        self._take()

    def renew(self) -> None:
        with suppress(OSError):
            if self._read().get("token") == self._holder["token"]:
                os.utime(self._path)

    def release(self) -> None:
        ours = self._read().get("token") == self._holder["token"]
        if sys.platform == "win32":  # which deletes no open file
            self._close()
        if ours:
            with suppress(OSError):
                self._path.unlink()
        self._close()

    def _take(self) -> bool:
        while True:
            self._descriptor = descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
            try:
                locked, holder = _try_lock(descriptor), self._read()
                if locked is False:
                    raise self._refusal(holder, "")
                with suppress(FileNotFoundError):  # the last holder deleted it just now
                    if os.path.samestat(status := os.fstat(descriptor), self._path.stat()):
                        break
            except BaseException:
                self._close()
                raise
            self._close()
        out_of_reach = locked is None or holder.get("machine") != self._holder["machine"]
        if holder and out_of_reach and abs(time.time() - status.st_mtime) < LAPSES_AFTER_S:
            self._close()
            minutes = LAPSES_AFTER_S // 60
            raise self._refusal(holder, f" If it has crashed, try again in {minutes} minutes.")
        os.ftruncate(descriptor, 0)
        os.lseek(descriptor, 0, os.SEEK_SET)
        os.write(descriptor, json.dumps(self._holder).encode())
        return bool(holder)

    def _read(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._path.read_bytes()))
        return {}

    def _close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _refusal(self, holder: dict[str, Any], hint: str) -> FileError:
        who = "another program"
        with suppress(KeyError):
            who = "{program} ({user} on {machine}, process {process}, since {since})".format(
                **holder
            )
        return FileError(self._project, f"This project is open in {who}. Close it there.{hint}")


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "someone"


def _try_lock(descriptor: int) -> bool | None:
    """`None` where the file system has no locks.

    Unlike the locks that SQLite uses, these outlast other code opening and closing the file.
    """
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, 1 << 20, os.SEEK_SET)  # past the text, which stays readable
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:
        return None
    return True
