import ssl
import sys
import time
from contextlib import closing
from dataclasses import replace
from email.utils import formatdate

import numpy as np
import pytest
import trustme

from tagstudio import transfer
from tagstudio.downloads import fetch
from tagstudio.errors import Cancelled, DownloadError
from tagstudio.progress import SILENT, Progress
from tests.downloading import Server

CONTENT = np.random.default_rng(0).bytes(1000)


@pytest.fixture
def download(server):
    return server.offer("a.bin", CONTENT)


def starts(server):
    return [headers["Range"] for headers in server.headers]


def test_we_name_ourselves(server, download, tmp_path):
    assert fetch(download, tmp_path, SILENT).read_bytes() == CONTENT
    assert server.headers[0]["User-Agent"].startswith("TagStudio/")
    assert not download.partial.exists()


def test_a_line_that_keeps_dropping_gets_there_piece_by_piece(server, download, tmp_path):
    server.fault = "cut"
    assert fetch(download, tmp_path, SILENT).read_bytes() == CONTENT
    assert starts(server) == [None, *(f"bytes={n}-" for n in range(100, 1000, 100))]


def test_a_stall_is_resumed_also_through_a_redirect(server, download, tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "TIMEOUT_S", 0.5)
    server.faults = ["stall", 302]
    assert fetch(download, tmp_path, SILENT).read_bytes() == CONTENT
    assert (server.asked[-1], starts(server)[-1]) == ("/moved/a.bin", "bytes=100-")


def test_a_server_that_cannot_resume_starts_again_but_not_for_ever(server, download, tmp_path):
    server.ranges, server.fault = False, "cut"
    with pytest.raises(DownloadError, match="was cut off"):
        fetch(download, tmp_path, SILENT)
    server.fault = ""
    assert fetch(download, tmp_path, SILENT).read_bytes() == CONTENT


@pytest.mark.parametrize("fault", ["mute", "stall"])
def test_cancel_does_not_wait_for_a_silent_server(server, download, tmp_path, fault):
    server.faults = [fault]
    arrived = []

    def is_cancelled():
        arrived.append(bool(server.asked))
        return sum(arrived) > 3

    with pytest.raises(Cancelled):
        fetch(download, tmp_path, Progress(is_cancelled=is_cancelled))
    assert len(server.asked) == 1
    assert fetch(download, tmp_path, SILENT).read_bytes() == CONTENT


def test_a_later_try_goes_on_from_where_the_last_one_failed(server, download, tmp_path):
    server.faults = ["cut", 503, 503]
    with pytest.raises(DownloadError, match=r"answered 503.*What has arrived is kept"):
        fetch(download, tmp_path, SILENT)
    assert not list(tmp_path.iterdir())
    assert fetch(download, tmp_path, SILENT).read_bytes() == CONTENT
    assert starts(server)[-1] == "bytes=100-"


@pytest.mark.parametrize("left", [b"wrong", bytes(2000), CONTENT], ids=["bad", "long", "whole"])
def test_whatever_an_earlier_try_left_the_result_is_right(download, tmp_path, left):
    download.partial.parent.mkdir()
    download.partial.write_bytes(left)
    assert fetch(download, tmp_path, SILENT).read_bytes() == CONTENT


def test_too_many_requests_are_tried_again_and_said(server, download, tmp_path):
    server.faults, steps = [429, 429], []
    assert fetch(download, tmp_path, Progress(steps.append)).read_bytes() == CONTENT
    assert any("429 (too many requests). Trying again" in step.stage for step in steps)


def test_the_wait_that_a_server_asks_for_is_kept(server, download, tmp_path):
    server.faults, server.retry_after = [429], "1"
    began = time.monotonic()
    fetch(download, tmp_path, SILENT)
    assert time.monotonic() - began >= 1


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_wait_is_left_to_the_user(server, download, tmp_path, as_date):
    server.fault = 429
    server.retry_after = formatdate(time.time() + 3590, usegmt=True) if as_date else "3600"
    with pytest.raises(DownloadError, match="Try again in 60 min"):
        fetch(download, tmp_path, SILENT)
    assert len(server.asked) == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(403, "access refused"), (404, "not there"), (407, "proxy wants"), ("page", "sign-in")],
)
def test_what_will_not_pass_is_named_at_once(server, download, tmp_path, fault, cause):
    server.faults = ["cut", fault]
    with pytest.raises(DownloadError, match=cause):
        fetch(download, tmp_path, SILENT)
    assert len(server.asked) == 2
    assert download.partial.read_bytes() == CONTENT[:100]


def test_a_far_larger_file_is_refused(server, download, tmp_path):
    server.files["a.bin"] = bytes(21 << 20)
    with pytest.raises(DownloadError, match="far larger"):
        fetch(download, tmp_path, SILENT)
    assert not download.partial.stat().st_size


def test_the_systems_proxy_is_used(server, download, tmp_path, monkeypatch):
    closed = Server()
    closed.close()
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", server.url)
    behind = replace(download, url=f"{closed.url}/a.bin")
    assert fetch(behind, tmp_path, SILENT).read_bytes() == CONTENT
    assert server.asked == [behind.url]
    monkeypatch.setenv("http_proxy", closed.url)
    with pytest.raises(DownloadError, match="through the system's proxy cannot be reached"):
        fetch(download, tmp_path, SILENT)


@pytest.mark.usefixtures("server")
def test_a_certificate_counts_once_the_system_trusts_it(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with closing(Server(tls)) as secure:
        download = secure.offer("a.bin", CONTENT)
        with pytest.raises(DownloadError, match=r"does not trust the certificate of 127\.0\.0\.1"):
            fetch(download, tmp_path, SILENT)
        if sys.platform == "linux":  # elsewhere a test cannot add to the system's store
            authority.cert_pem.write_to_path(tmp_path / "ca.pem")
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
            assert fetch(download, tmp_path, SILENT).read_bytes() == CONTENT
