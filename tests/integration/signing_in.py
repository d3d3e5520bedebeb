"""Signs in to a real OAuth2 server, and kills the program around the rotation of a refresh token."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

from described import require
from worlds import World


class SigningIn:
    def __init__(self, program: str, folder: Path, url: str) -> None:
        self.program, self.folder, self.server = program, folder, World(url)
        self.token = folder / "refresh"

    def run(self) -> None:
        for client in ("header", "form"):
            self.describe(client)
            self.require_rows(self.start())
        self.require_failure(self.start(secret="wrong secret"), "invalid_client")

        self.describe("header", refresh_token={"file": "refresh"})
        self.token.write_bytes(minted := self.server.call("GET", "mint"))
        for running in [self.start() for _ in range(4)]:
            self.require_rows(running)
        require(minted not in self.token.read_bytes(), "the refresh token was not rotated")

        endings = {"asked": signal.SIGKILL, "used": signal.SIGKILL, "rotated": signal.SIGTERM}
        for point, ending in endings.items():
            self.end_at(point, ending)
            self.require_rows(self.start())
        # No client can keep a token that never reached it.
        self.end_at("rotated", signal.SIGKILL)
        self.require_failure(self.start(), "invalid_grant")
        print("every grant and rotation went as it should")

    def describe(self, client: str, **more: Any) -> None:
        oauth2 = {"token_url": f"{self.server.url}/token", "client_id": client,
                  "client_secret": {"env": "SECRET"}, "scope": "read"} | more
        items = {"endpoint": {"path": "items"}, "cursor": {"by_last_key": {"param": "after"}}}
        text = json.dumps({"api": {"base_url": self.server.url, "auth": {"oauth2": oauth2}},
                           "lists": {"items": items}})
        (self.folder / "api.json").write_text(text, encoding="utf-8")

    def start(self, secret: str = "a secret+/:%") -> "subprocess.Popen[str]":
        command = [self.program, "list", "--trace", "--description", str(self.folder / "api.json")]
        return subprocess.Popen(command, env=os.environ | {"SECRET": secret}, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def end_at(self, point: str, ending: signal.Signals) -> None:
        self.server.call("GET", f"hold/{point}")
        running = self.start()
        self.server.call("GET", "held")
        running.send_signal(ending)
        time.sleep(0.2)
        self.server.call("GET", "release/drop")
        running.communicate(timeout=60)

    def require_rows(self, running: "subprocess.Popen[str]") -> None:
        rows, said = running.communicate(timeout=60)
        require(running.returncode == 0 and len(rows.splitlines()) == 10, said)
        require("a secret" not in said and "Authorization: ***" in said, said)

    def require_failure(self, running: "subprocess.Popen[str]", words: str) -> None:
        said = running.communicate(timeout=60)[1]
        require(running.returncode == 1 and words in said and "wrong secret" not in said, said)
