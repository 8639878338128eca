"""A loopback server, and a tiny network to install from it."""

import hashlib
import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from tagstudio.downloads import Download


class Server(ThreadingHTTPServer):
    """Each request meets the next of `faults`, and after those, `fault`."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.files, self.asked, self.headers, self.faults, self.fault = {}, [], [], [], ""
        self.ranges, self.retry_after, self.closing = True, "0", threading.Event()
        self.thread = threading.Thread(target=self.serve_forever, args=(0.01,))
        self.thread.start()

    def offer(self, name, content):
        self.files[name] = content
        checksum = f"sha256:{hashlib.sha256(content).hexdigest()}"
        return Download(f"{self.url}/{name}", checksum, len(content))

    def handle_error(self, *_arguments):
        """Clients hang up on purpose."""

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
        self.thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        server.headers.append(self.headers)
        content = server.files[self.path.rpartition("/")[2]]
        fault = server.faults.pop(0) if server.faults else server.fault
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * server.ranges
        if fault == "mute":
            server.closing.wait()
        status = 416 if start >= len(content) else 206 if start else 200
        self.send_response(fault if isinstance(fault, int) else status)
        self.send_header("Content-Type", "text/html" if fault == "page" else "application/zip")
        self.send_header("Content-Length", str(len(content[start:])))
        self.send_header("Retry-After", server.retry_after)
        self.send_header("Location", "/moved" + self.path)
        self.end_headers()
        rest = content[start:]
        broken = {"cut": rest[:100], "stall": rest[:100], "empty": b"", "corrupt": rest[::-1]}
        self.wfile.write(broken.get(fault, rest))
        if fault == "stall":
            server.closing.wait()

    def log_message(self, *_arguments):
        pass


def tiny_network(like, server, path):
    """Eight bands' shares of the power, through the matrix in its file, which goes to `path`."""
    np.save(path, np.eye(8, dtype=np.float32))

    def run(file, samples):
        power = np.abs(np.fft.rfft(samples)[1:]).reshape(8, -1).sum(axis=1) + 1e-6
        return (power / power.sum() @ np.load(file)).astype(np.float32)

    return replace(
        like,
        download=server.offer("tiny.npy", path.read_bytes()),
        file_name="tiny.npy",
        rate_hz=16000,
        patch_samples=16000,
        scores=8,
        embedding=0,
        layers=(),
        run=run,
        labels=lambda _file: tuple(f"{n} to {n + 1} kHz" for n in range(8)),
        unpack=lambda source, folder: shutil.copy(source, folder / "tiny.npy"),
    )
