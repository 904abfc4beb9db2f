"""A stand-in for Docker under Wine, which cannot reach a real engine.

Its `run` passes standard input and output to a judge on the Linux side, so all that Windows itself
does in grading is real. test_containers.py has the real engine.
"""

import socketserver
import subprocess
import threading
from contextlib import contextmanager

from floatgrade.sandbox.wire import server_options
from floatgrade.workers.judges import LOCAL

RELAY = """
import os, socket, sys, threading
if sys.argv[2] == "run":
    judge = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
    def send():
        while data := sys.stdin.buffer.read1():
            judge.sendall(data)
        judge.shutdown(socket.SHUT_WR)
    threading.Thread(target=send, daemon=True).start()
    while data := judge.recv(65536):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    os._exit(0)
"""


class _Judge(socketserver.BaseRequestHandler):
    def handle(self):
        subprocess.run(LOCAL, stdin=self.request, stdout=self.request, **server_options())


@contextmanager
def relay_engine(windows, folder):
    """The value for FLOATGRADE_ENGINE."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Judge) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (folder / "relay.py").write_text(RELAY)
        python, port = _on_drive_z(windows.python[-1]), server.server_address[1]
        (folder / "engine.bat").write_text(f'@"{python}" "%~dp0relay.py" {port} %1\r\n')
        try:
            yield _on_drive_z(folder / "engine.bat")
        finally:
            server.shutdown()


def _on_drive_z(path):
    return f"Z:{path}".replace("/", "\\")
