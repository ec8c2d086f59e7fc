import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from reading import counts, read

from w2v_paddle import InputError, download
from w2v_paddle.data import sources
from w2v_paddle.download import fetch

BODY = b"one two three " * 20_000


class Handler(BaseHTTPRequestHandler):
    """Serves `server.body`, after acting out each of `server.faults` once."""

    def do_GET(self):
        server = self.server
        fault = server.faults.pop(0) if server.faults else None
        tag = f'"{len(server.body)}"'
        ranged = "Range" in self.headers and self.headers["If-Range"] == tag and fault != "no ranges"
        start = int(self.headers["Range"][6:-1]) if ranged else 0
        server.starts.append(start)
        if isinstance(fault, int):
            return self.send_error(fault)
        if fault == "stall":
            return self.rfile.read(1)
        self.send_response(206 if ranged else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(server.body) - start)
        if ranged:
            self.send_header("Content-Range", f"bytes {start}-{len(server.body) - 1}/{len(server.body)}")
        self.end_headers()
        self.wfile.write(server.body[start : start + 70_000 if fault == "cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "PAUSES_SECONDS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.faults, server.starts = BODY, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/data/my%20corpus.txt?key=secret"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_url_and_a_known_name_are_downloaded_once(server, monkeypatch):
    monkeypatch.setattr(sources, "TEXT8_URL", server.url)
    assert counts(read(server.url)) == counts(read("text8")) == dict.fromkeys(["one", "two", "three"], 20_000)
    assert (fetch(server.url).name, server.starts) == ("my_corpus.txt", [0])


@pytest.mark.parametrize("faults", [[503], ["cut", "cut", "cut"], ["cut", "no ranges"], ["stall"]], ids=str)
def test_passing_faults_are_retried(server, faults, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.5 if "stall" in faults else 30)
    server.faults += faults
    assert fetch(server.url).read_bytes() == BODY


@pytest.mark.parametrize(
    ("body", "resumes"), [(BODY, True), (b"new " + BODY, False)], ids=["same", "changed"]
)
def test_a_later_call_resumes_unless_the_file_changed(server, body, resumes):
    server.faults += ["cut", 503, 503]
    with pytest.raises(InputError, match="answered 503"):
        fetch(server.url)
    server.body = body
    assert fetch(server.url).read_bytes() == body
    assert (server.starts[-1] > 0) == resumes


@pytest.mark.parametrize(
    ("faults", "body", "message"),
    [
        ([404], b"x", "answered 404"),
        ([], b"\n<!DOCTYPE html><p>Sign in", "a web page"),
        ([], b"", "sent nothing"),
    ],
)
def test_an_error_page_is_never_kept(server, faults, body, message):
    server.faults, server.body = list(faults), body
    with pytest.raises(InputError, match=message) as refusal:
        fetch(server.url)
    assert "secret" not in str(refusal.value)
    server.body = BODY
    assert fetch(server.url).read_bytes() == BODY
