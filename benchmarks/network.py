"""A web server that counts what it sends, and can be as slow as a home connection."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

CHUNK_BYTES = 16_384


@dataclass
class Link:
    """All downloads share it. `sent` has the bytes of each file's body, by path."""

    url: str = ""
    bits_a_second: float = float("inf")
    sent: dict[str, int] = field(default_factory=dict)
    _free_at: float = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def carry(self, path: str, size: int) -> None:
        with self._lock:
            self.sent[path] = self.sent.get(path, 0) + size
            # A little slack, so that oversleeping does not slow the link.
            start = max(self._free_at, time.monotonic() - 0.02)
            arrival = self._free_at = start + 8 * size / self.bits_a_second
        time.sleep(max(0, arrival - time.monotonic()))


@contextmanager
def serving(folder: Path) -> Iterator[Link]:
    """Serve on loopback. Where `name.gz` exists, it is sent for `name`, as good hosts do."""
    link = Link()

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            plain = super().translate_path(path)
            self.packed = Path(f"{plain}.gz").exists()
            return f"{plain}.gz" if self.packed else plain

        def guess_type(self, path: Any) -> str:
            return super().guess_type(str(path).removesuffix(".gz"))

        def end_headers(self) -> None:
            if self.packed:
                self.send_header("Content-Encoding", "gzip")
            self.send_header("Cache-Control", "no-cache")
            super().end_headers()

        def copyfile(self, source: Any, outputfile: Any) -> None:
            while chunk := source.read(CHUNK_BYTES):
                link.carry(self.path, len(chunk))
                outputfile.write(chunk)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        link.url = f"http://127.0.0.1:{server.server_port}/"
        try:
            yield link
        finally:
            server.shutdown()
