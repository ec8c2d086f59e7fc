"""Downloads, which are cached, retried and resumed."""

import hashlib
import os
import re
import time
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from w2v_paddle.console import progress
from w2v_paddle.errors import InputError
from w2v_paddle.files import cache_folder

if TYPE_CHECKING:
    from requests import Response

TIMEOUT_SECONDS = 30
PAUSES_SECONDS = (0, 1, 2, 4, 8)  # before each try that follows one without progress
_PASSING_STATUSES = (408, 416, 429, 500, 502, 503, 504)
_WEB_PAGE = re.compile(rb"\W*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|error)\b", re.IGNORECASE)


def is_url(location: object) -> bool:
    return isinstance(location, str) and location.lower().startswith(("http://", "https://"))


def _without_secrets(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class _Download:
    """The bytes so far, and the server's tag for the version that they belong to."""

    def __init__(self, url: str, target: Path) -> None:
        self.url, self.target = url, target
        self.part, self.version = target.with_name(".part"), target.with_name(".version")

    def size(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0

    def discard(self) -> None:
        self.part.unlink(missing_ok=True)
        self.version.unlink(missing_ok=True)

    def failure(self, reason: str) -> InputError:
        return InputError(
            f"Could not download {_without_secrets(self.url)}: {reason}. "
            "Check the address and try again, or fetch the file yourself and give its path."
        )

    def _receive(self, response: "Response") -> None:
        resumed = response.status_code == 206
        length = response.headers.get("Content-Length", "")
        start = self.size() if resumed else 0
        total = start + int(length) if length.isdigit() else None
        if resumed:
            span = re.match(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
            if not span or int(span[1]) != start:
                self.discard()
                raise ConnectionError("the server sent another part than was asked for")
            total = int(span[2])
        with self.part.open("ab" if resumed else "wb") as file:
            if not resumed:
                tag = response.headers.get("ETag") or response.headers.get("Last-Modified") or ""
                self.version.write_text(tag)
            with progress(f"Downloading {self.target.name}", total, "bytes", start) as advance:
                for chunk in response.iter_content(1 << 16):
                    file.write(chunk)
                    advance(file.tell())
        if total and self.size() < total and "Content-Encoding" not in response.headers:
            raise ConnectionError("the server sent only a part")

    def attempt(self) -> None:
        import requests

        headers = {"Accept-Encoding": "identity"}  # so that positions in the file are positions on the wire
        if self.size() and self.version.exists():
            headers["Range"] = f"bytes={self.size()}-"
            if tag := self.version.read_text():
                headers["If-Range"] = tag
        with requests.get(self.url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
            status = f"the server answered {response.status_code} {response.reason}"
            if response.status_code == 416:
                self.discard()
            if response.status_code in _PASSING_STATUSES:
                raise ConnectionError(status)
            if response.status_code not in (200, 206):
                raise self.failure(status)
            self._receive(response)

    def complete(self) -> None:
        from requests import RequestException

        failures, furthest = 0, self.size()
        while True:
            time.sleep(PAUSES_SECONDS[failures])
            try:
                return self.attempt()
            except (RequestException, ConnectionError) as error:
                failures = 0 if self.size() > furthest else failures + 1
                furthest = max(furthest, self.size())
                if failures == len(PAUSES_SECONDS) or isinstance(error, ValueError):
                    # The library's own text is long, and repeats the address with its secrets.
                    reason = type(error).__name__ if isinstance(error, RequestException) else str(error)
                    raise self.failure(reason) from None

    def keep(self) -> None:
        with self.part.open("rb+") as file:
            start = file.read(1024)
            os.fsync(file.fileno())
        if not start or _WEB_PAGE.match(start):
            self.discard()
            raise self.failure(f"the server sent {'a web page' if start else 'nothing'} in place of the file")
        self.part.replace(self.target)
        self.discard()


def fetch(url: str) -> Path:
    """The local copy of a URL, under the name that it has there. It is downloaded only the first time."""
    name = re.sub(r"[^\w.-]", "_", PurePosixPath(unquote(urlsplit(url).path)).name)[-60:].lstrip(".")
    target = cache_folder("downloads") / hashlib.sha256(url.encode()).hexdigest()[:16] / (name or "download")
    if not target.exists():
        from filelock import FileLock

        target.parent.mkdir(mode=0o700, exist_ok=True)
        with FileLock(target.with_name(".lock")):
            if not target.exists():  # another process may have fetched it meanwhile
                download = _Download(url, target)
                download.complete()
                download.keep()
    return target
