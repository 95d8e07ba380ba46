"""What the service's benchmarks share: a Telegram on loopback, and the service as a child process."""

import json
import queue
import re
import resource
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from processes import BINARY

OPEN_FILES = 1024
UPDATES_IN_A_POLL = 100


class Message(NamedTuple):
    at: float
    chat: int
    text: str


class Telegram(ThreadingHTTPServer):
    request_queue_size = OPEN_FILES

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.updates: queue.Queue[dict[str, Any]] = queue.Queue()
        self.messages: queue.Queue[Message] = queue.Queue()
        self.files: dict[str, bytes] = {}
        # While this is set, it is the answer to every message.
        self.refusal: dict[str, Any] | None = None
        self.numbers = count(1)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def send(self, chat: int, **fields: Any) -> None:
        number = next(self.numbers)
        message = {"message_id": number, "date": 100 * number, "chat": {"id": chat}, "from": {"id": chat}, **fields}
        self.updates.put({"update_id": number, "message": message})

    def send_file(self, chat: int, name: str, content: bytes, **fields: Any) -> None:
        self.files[name] = content
        self.send(chat, document={"file_id": name, "file_name": name}, **fields)

    def wait_for(self, words: str) -> Message:
        while words not in (message := self.messages.get(timeout=300)).text:
            assert "failed three times" not in message.text
        return message

    def poll(self) -> list[dict[str, Any]]:
        updates: list[dict[str, Any]] = []
        try:
            while len(updates) < UPDATES_IN_A_POLL:
                updates.append(self.updates.get(timeout=0 if updates else 1))
        except queue.Empty:
            pass
        return updates

    def handle_error(self, *_: Any) -> None:
        """The service hangs up when it stops."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Telegram

    def do_GET(self) -> None:
        self.answer(200, self.server.files[self.path.rsplit("/", 1)[-1]])

    def do_POST(self) -> None:
        body, method = self.read_body(), self.path.rsplit("/", 1)[-1]
        result: Any = {"username": "bot"} if method == "GetMe" else True
        if method == "GetUpdates":
            result = self.server.poll()
        elif method == "GetFile":
            name = json.loads(body)["file_id"]
            result = {"file_id": name, "file_unique_id": name, "file_size": len(self.server.files[name]), "file_path": name}
        elif method == "SendMessage" and (refusal := self.server.refusal):
            return self.answer(refusal["error_code"], json.dumps({"ok": False, **refusal}).encode())
        elif method == "SendMessage":
            message = json.loads(body)
            self.server.messages.put(Message(time.perf_counter(), message["chat_id"], message["text"]))
        return self.answer(200, json.dumps({"ok": True, "result": result}).encode())

    def read_body(self) -> bytes:
        if length := self.headers["Content-Length"]:
            return self.rfile.read(int(length))
        while size := int(self.rfile.readline(), 16):
            self.rfile.read(size + 2)
        return self.rfile.readline()

    def answer(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serving(data_dir: Path, telegram: Telegram, **settings: str) -> Iterator[int]:
    """Yields the service's process id."""
    settings |= {"DATA_DIR": str(data_dir), "LOG__LEVEL": "error", "TELEGRAM__TOKEN": "1:a", "TELEGRAM__ALLOW": "*"}
    settings["TELEGRAM__API_URL"] = f"http://127.0.0.1:{telegram.server_port}"
    service = subprocess.Popen([BINARY, "serve"], env={f"LINKTALLY_{key}": value for key, value in settings.items()})
    resource.prlimit(service.pid, resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    try:
        time.sleep(3)
        yield service.pid
    finally:
        service.terminate()
        service.wait()


def memory(pid: int, field: str) -> str:
    kibibytes = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    return f"{int(kibibytes) / 1024:.0f} MiB"


def peak_and_idle(pid: int) -> str:
    time.sleep(15)
    return f"{memory(pid, 'VmHWM')} at its peak, and {memory(pid, 'VmRSS')} when idle again"
