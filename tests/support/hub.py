"""A Hugging Face hub on loopback that stores large files with Xet, as the real one does.

`python -m tests.support.hub` serves the default encoder from the local cache, and prints the environment
variables that point a client at it.
"""

import hashlib
import json
import re
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

COMMIT = "c" * 40

_XET_SUFFIXES = (".safetensors", ".bin", ".model", "tokenizer.json")
_CHUNK_BYTES = 16 * 1024
_XORB_BYTES = 256 * _CHUNK_BYTES
_CHUNK_HEADER_BYTES = 8


@dataclass
class HubFile:
    name: str
    content: bytes

    @property
    def uses_xet(self):
        return self.name.endswith(_XET_SUFFIXES)

    @cached_property
    def sha256(self):
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def git_hash(self):
        return hashlib.sha1(b"blob %d\0" % len(self.content) + self.content).hexdigest()

    @cached_property
    def xet_hash(self):
        """Like a real Xet hash, it has the length of a SHA-256 and a different value."""
        return hashlib.blake2s(self.content).hexdigest()

    def build_tree_entry(self):
        size = len(self.content)
        entry = {"type": "file", "path": self.name, "size": size, "oid": self.git_hash}
        if self.uses_xet:
            entry |= {"xetHash": self.xet_hash, "lfs": {"oid": self.sha256, "size": size, "pointerSize": 134}}
        return entry


class Hub(ThreadingHTTPServer):
    """Serves the files of `directory` as `repository`, for the duration of a `with` block."""

    daemon_threads = True

    def __init__(self, repository, directory, commit=COMMIT):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repository, self.commit = repository, commit
        self.files = {}
        for path in Path(directory).iterdir():
            if path.is_file():
                self.add_file(path.name, path.read_bytes())
        self.requests = []
        self.transform_weights = bytes
        """Applied to the weights' bytes as they are sent."""
        self.weights_released = threading.Event()
        """While it is clear, the transfer of the weights stalls."""
        self.weights_released.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"

    @property
    def environment(self):
        """An empty HF_HUB_DISABLE_XET is equivalent to an unset one."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HUB_DISABLE_XET": "",
            "HF_HUB_OFFLINE": "",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        }

    def add_file(self, name, content):
        self.files[name] = HubFile(name, content)

    def count_weight_transfers(self):
        return self.requests.count("/xorbs/model.safetensors/0")

    def stop(self):
        self.weights_released.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Tests kill clients in the middle of a transfer."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        api_prefix = f"/api/models/{hub.repository}/"
        if path.startswith(f"{api_prefix}tree/"):
            self._send_json([file.build_tree_entry() for file in hub.files.values()])
        elif path.startswith(f"{api_prefix}revision/"):
            self._send_json({"id": hub.repository, "sha": hub.commit})
        elif path.startswith(f"{api_prefix}xet-read-token/"):
            expiry = str(int(time.time()) + 3600)
            headers = {
                "X-Xet-Cas-Url": hub.url,
                "X-Xet-Access-Token": "test",
                "X-Xet-Token-Expiration": expiry,
            }
            self._send_json({"casUrl": hub.url, "accessToken": "test", "exp": int(expiry)}, headers)
        elif path.startswith(f"/{hub.repository}/resolve/"):
            self._send_file(hub.files[path.rpartition("/")[2]])
        elif path.startswith("/v1/reconstructions/"):
            self._send_reconstruction(next(f for f in hub.files.values() if path.endswith(f.xet_hash)))
        elif path.startswith("/xorbs/"):
            name, index = path.split("/")[2:]
            self._send_xorb(hub.files[name], int(index))
        else:
            self.send_error(404)

    do_HEAD = do_POST = do_GET

    def log_message(self, *arguments):
        pass

    def _send_file(self, file):
        hub = self.server
        headers = {"ETag": file.sha256 if file.uses_xet else file.git_hash, "X-Repo-Commit": hub.commit}
        if file.uses_xet:
            token_route = f"{hub.url}/api/models/{hub.repository}/xet-read-token/{hub.commit}"
            headers |= {"X-Xet-Hash": file.xet_hash, "X-Xet-Refresh-Route": token_route}
        self._send_bytes(file.content, headers)

    def _send_reconstruction(self, file):
        """List the xorbs, Xet's containers of chunks, that hold the requested byte range of `file`."""
        byte_range = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "bytes=0-"))
        start = int(byte_range[1])
        stop = min(len(file.content), int(byte_range[2] or len(file.content)) + 1)
        if start >= stop:
            self.send_error(416)
            return
        terms, fetch_info = [], {}
        for index in range(start // _XORB_BYTES, -(-stop // _XORB_BYTES)):
            size = min(_XORB_BYTES, len(file.content) - index * _XORB_BYTES)
            chunk_range = {"start": 0, "end": -(-size // _CHUNK_BYTES)}
            xorb_hash = hashlib.sha256(f"{file.xet_hash} {index}".encode()).hexdigest()
            terms.append({"hash": xorb_hash, "unpacked_length": size, "range": chunk_range})
            url_range = {"start": 0, "end": size + chunk_range["end"] * _CHUNK_HEADER_BYTES - 1}
            url = f"{self.server.url}/xorbs/{file.name}/{index}"
            fetch_info[xorb_hash] = [{"range": chunk_range, "url": url, "url_range": url_range}]
        self._send_json(
            {"offset_into_first_range": start % _XORB_BYTES, "terms": terms, "fetch_info": fetch_info}
        )

    def _send_xorb(self, file, index):
        content = file.content[index * _XORB_BYTES : (index + 1) * _XORB_BYTES]
        if file.name == "model.safetensors":
            self.server.weights_released.wait()
            content = self.server.transform_weights(content)
        chunks = [content[start : start + _CHUNK_BYTES] for start in range(0, len(content), _CHUNK_BYTES)]
        # A chunk's header: version, stored size, compression scheme (0: none) and original size.
        self._send_bytes(b"".join((b"\0" + len(chunk).to_bytes(3, "little")) * 2 + chunk for chunk in chunks))

    def _send_json(self, body, headers=None):
        self._send_bytes(json.dumps(body).encode(), {"Content-Type": "application/json"} | (headers or {}))

    def _send_bytes(self, body, headers=None):
        self.send_response(200)
        for name, value in ((headers or {}) | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def main():
    from models.encoder.download import download_model
    from models.encoder.model_source import DEFAULT_ENCODER, parse_hub_name

    repository, commit = parse_hub_name(DEFAULT_ENCODER)
    with Hub(repository, download_model(DEFAULT_ENCODER), commit) as hub:
        print(*(f"{name}={value}" for name, value in hub.environment.items()), flush=True)  # noqa: T201
        threading.Event().wait()


if __name__ == "__main__":
    main()
