"""A loopback server, and a tiny network to install from it."""

import hashlib
import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from tagstudio.downloads import Download


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.asked, self.fault = {}, [], ""
        self.thread = threading.Thread(target=self.serve_forever, args=(0.01,))
        self.thread.start()

    def offer(self, name, content):
        self.files[f"/{name}"] = content
        checksum = f"sha256:{hashlib.sha256(content).hexdigest()}"
        return Download(f"http://127.0.0.1:{self.server_port}/{name}", checksum, len(content))

    def close(self):
        self.shutdown()
        self.server_close()
        self.thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content, fault = self.server.files[self.path], self.server.fault
        self.send_response(404 if fault == "gone" else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write({"cut": content[:100], "corrupt": content[::-1]}.get(fault, content))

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
        run=run,
        labels=lambda _file: tuple(f"{n} to {n + 1} kHz" for n in range(8)),
        unpack=lambda source, folder: shutil.copy(source, folder / "tiny.npy"),
    )
