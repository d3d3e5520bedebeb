"""A loopback server that lists one table in every paging style, and as locco does."""

import json
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

Reply = tuple[int, dict[str, str], str]
LARGEST_PAGE = 10


class StandIn(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.rows: list[dict[str, Any]] = [
            {"id": i, "name": f'é "{i}"\n', "updatedAt": f"2020-01-01T00:00:{i:02}Z"} for i in range(1, 26)
        ]
        self.heard: list[dict[str, str]] = []  # Each request's headers.
        self.faults: dict[int, Reply] = {}  # Given in place of the reply to the request of that number.
        self.delete_after_first = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, target: str, headers: dict[str, str]) -> Reply:
        self.heard.append(headers)
        if len(self.heard) in self.faults:
            return self.faults[len(self.heard)]
        if len(self.heard) == 2:
            del self.rows[:self.delete_after_first]
        parts = urlsplit(target)
        if parts.path.startswith("/api/v1/employees/"):
            found = [row for row in self.rows if str(row["id"]) == parts.path.rpartition("/")[2]]
            return (200, {}, json.dumps(found[0])) if found else (404, {}, '{"code": "NOT_FOUND"}')
        body, lines = self.page(parts.path, dict(parse_qsl(parts.query)))
        return 200, lines, json.dumps(body, indent=1, ensure_ascii=False)

    def page(self, path: str, query: dict[str, str]) -> tuple[Any, dict[str, str]]:
        size = min(int(query.get("n", query.get("pageSize", LARGEST_PAGE))), LARGEST_PAGE)
        rows = [row for row in self.rows if row["id"] > int(query.get("after", 0))]
        if "modifiedSince" in query:
            since = datetime.fromisoformat(query["modifiedSince"])
            changed = (row for row in rows if datetime.fromisoformat(row["updatedAt"]) >= since)
            rows = sorted(changed, key=lambda row: str(row["updatedAt"]))
        start = int(query.get("skip", 0)) + (int(query.get("page", 1)) - 1) * size
        page, more = rows[start:start + size], start + size < len(rows)
        # The link has raw commas, as some servers' do.
        following = f"{path}?fields=id,name&n={size}&skip={start + size}" if more else None
        bodies = {
            "/link": page,
            "/next-url": {"data": page, "next": following},
            "/token": {"data": page, "meta": {"at": str(start + size) if more else ""}},
            "/counted": {"data": page, "more": more, "total": len(rows)},
            "/all": rows,
            "/api/v1/employees": {"items": page, "total": len(rows), "pageSize": size},
        }
        return bodies[path], {"Link": f'<{following}>; rel="next"' if more else ""}


class Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_GET(self) -> None:
        status, lines, text = self.server.answer(self.path, dict(self.headers))
        body = text.encode()
        self.send_response(status)
        for name, value in (lines | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass
