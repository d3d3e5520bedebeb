"""For each real server: how to write rows to it, the description that reads them, and its wrong forms."""

import base64
import json
import sqlite3
import urllib.request
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

# A setting's place in the list, its wrong value, and the claim that `check` must then fail.
Mistake = tuple[str, Any, str]


class World:
    file: str  # In examples/descriptions.
    name: str  # Of the list in it.
    mistakes: list[Mistake]
    drafts: list[str] = []  # The paths that `describe` is given.
    count = 230

    def __init__(self, url: str) -> None:
        self.url = url
        self.variables: dict[str, str] = {}
        self.headers = {"Content-Type": "application/json"}

    def call(self, method: str, path: str, body: Any = None) -> Any:
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/{path}", data, self.headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as reply:
            text = reply.read()
        return json.loads(text) if text.startswith((b"{", b"[")) else text

    def fill(self) -> dict[int, int]:
        """Returns each row's revision by its number, from 1."""
        for number in range(1, self.count + 1):
            self.write(number, 0)
        return dict.fromkeys(range(1, self.count + 1), 0)

    def write(self, number: int, revision: int) -> None:
        """Revision 0 makes the row."""
        raise NotImplementedError

    def delete(self, number: int) -> None:
        raise NotImplementedError

    def read(self, row: Any) -> tuple[int, int] | None:
        """The number and revision of a mirrored row; nothing for one of another list."""
        raise NotImplementedError


class Datasette(World):
    file, name, drafts = "datasette", "items", ["shop/items.json"]
    mistakes = [
        ("endpoint/rows", "/columns", "rows"),
        ("endpoint/key", "/title", "key"),
        ("cursor/by_token/param", "_after", "position"),
        ("cursor/by_token/next", "/next_page", "next"),
        ("endpoint/total", "/query/params/size", "total"),
        ("version/order", "oldest_first", "order"),
        ("endpoint/since", "updated__lte", "since"),
        ("version/timestamp/zone", None, "version"),
    ]

    def __init__(self, url: str, path: Path) -> None:
        super().__init__(url)
        self.variables, self.path = {"DATASETTE_URL": url}, path
        self.run("PRAGMA journal_mode = WAL")
        self.run("CREATE TABLE items (id INTEGER PRIMARY KEY, title TEXT, updated DEFAULT CURRENT_TIMESTAMP)")

    def run(self, sql: str, *values: Any) -> None:
        with closing(sqlite3.connect(self.path, timeout=30)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute(sql, values)

    def fill(self) -> dict[int, int]:
        rows = super().fill()
        self.run("UPDATE items SET updated = datetime(updated, -(10 + id % 50) || ' minutes')")
        return rows

    def write(self, number: int, revision: int) -> None:
        self.run("REPLACE INTO items (id, title) VALUES (?, ?)", number, str(revision))

    def delete(self, number: int) -> None:
        self.run("DELETE FROM items WHERE id = ?", number)

    def read(self, row: Any) -> tuple[int, int]:
        return row["id"], int(row["title"])


class JsonServer(World):
    file, name, drafts = "json_server", "orders", ["orders"]
    mistakes = [
        ("endpoint/rows", "/orders", "rows"),
        ("endpoint/key", "/revision", "key"),
        ("cursor/reanchor/by_page/param", "page", "position"),
        ("cursor/reanchor/by_page/size_param", "limit", "size"),
        ("endpoint/total", {"header": "Content-Length"}, "total"),
        ("endpoint/query", None, "order"),
        ("endpoint/since", "updated_since", "since"),
    ]

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.variables = {"JSON_SERVER_URL": url}

    def write(self, number: int, revision: int) -> None:
        age = timedelta(minutes=10 + number % 7 if revision == 0 and number <= self.count else 0)
        updated = (datetime.now(timezone.utc) - age).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        row = {"id": number, "revision": revision, "updated": updated}
        self.call("PUT" if revision else "POST", f"orders/{number}" if revision else "orders", row)

    def delete(self, number: int) -> None:
        self.call("DELETE", f"orders/{number}")

    def read(self, row: Any) -> tuple[int, int]:
        return row["id"], row["revision"]


class Etcd(World):
    file, name = "etcd", "keys"
    mistakes = [
        ("endpoint/rows", "/keys", "rows"),
        ("endpoint/key", "/value", "key"),
        ("cursor/by_last_key/inclusive", False, "position"),
        ("cursor/by_last_key/last", "/name", "next"),
        ("endpoint/total", "/header/raft_term", "total"),
        ("version/order", "newest_first", "order"),
        ("endpoint/since", {"body": "/max_mod_revision"}, "since"),
    ]

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.variables = {"ETCD_URL": url}

    @staticmethod
    def encoded(number: int) -> str:
        return base64.b64encode(str(number).encode()).decode()

    def write(self, number: int, revision: int) -> None:
        self.call("POST", "v3/kv/put", {"key": self.encoded(number), "value": self.encoded(revision)})

    def delete(self, number: int) -> None:
        self.call("POST", "v3/kv/deleterange", {"key": self.encoded(number)})

    def read(self, row: Any) -> tuple[int, int]:
        return int(base64.b64decode(row["key"])), int(base64.b64decode(row["value"]))


class Bucket(World):
    """An object's size is one more than its revision."""

    file, name = "s3", "objects"
    mistakes = [
        ("endpoint/rows", "/ListBucketResult/Objects", "rows"),
        ("endpoint/key", "/Size", "key"),
        ("cursor/by_token/param", "token", "position"),
        ("cursor/by_token/next", "/ListBucketResult/NextMarker", "next"),
        ("endpoint/total", "/ListBucketResult/KeyCount", "total"),
    ]

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.variables, self.headers = {"S3_URL": url}, {"Content-Type": "text/plain"}
        self.call("PUT", "photos", b"")

    def write(self, number: int, revision: int) -> None:
        self.call("PUT", f"photos/a%26b-{number}", b"x" * (revision + 1))

    def delete(self, number: int) -> None:
        self.call("DELETE", f"photos/a%26b-{number}")

    def read(self, row: Any) -> tuple[int, int]:
        return int(row["Key"].removeprefix("a&b-")), int(row["Size"]) - 1


class Gitea(World):
    file, name, count = "gitea", "issues", 70
    mistakes = [
        ("endpoint/rows", "/data", "rows"),
        ("endpoint/key", "/repository/id", "key"),
        ("cursor/by_page/param", "p", "position"),
        ("cursor", {"by_link": {"next": "/next", "size_param": "limit"}}, "next"),
        ("endpoint/total", {"header": "X-Total"}, "total"),
        ("version/order", "oldest_first", "order"),
        ("endpoint/since", "before", "since"),
    ]

    def __init__(self, url: str, user: str, password: str) -> None:
        super().__init__(url + "/api/v1")
        self.headers["Authorization"] = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
        token = self.call("POST", f"users/{user}/tokens", {"name": "descriptions", "scopes": ["all"]})["sha1"]
        self.headers["Authorization"] = f"Bearer {token}"
        self.variables = {"GITEA_URL": self.url, "GITEA_TOKEN": token, "PAGEWALK_TOKEN": token}
        for repository in self.call("GET", "user/repos"):
            self.call("DELETE", f"repos/{repository['full_name']}")
        for name in ("busy", "empty"):
            self.call("POST", "user/repos", {"name": name, "private": True})
        self.issues = f"repos/{user}/busy/issues"
        self.drafts = [self.issues]

    def write(self, number: int, revision: int) -> None:
        where = f"{self.issues}/{number}" if revision else self.issues
        self.call("PATCH" if revision else "POST", where, {"title": str(revision)})

    def delete(self, number: int) -> None:
        self.call("DELETE", f"{self.issues}/{number}")

    def read(self, row: Any) -> tuple[int, int] | None:
        return (row["number"], int(row["title"])) if "number" in row else None


class Django(World):
    file, name, drafts = "drf", "pages", ["pages/", "small-pages/", "offsets/", "cursor/"]
    mistakes = [
        ("endpoint/rows", "/items", "rows"),
        ("endpoint/key", "/revision", "key"),
        ("cursor/reanchor/by_page/from_zero", True, "rows"),
        ("endpoint/total", "/results/0/id", "total"),
        ("endpoint/query", {"ordering": "-updated_at"}, "order"),
        ("endpoint/since", "updated_at__gt", "since"),
    ]

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.variables = {"DJANGO_URL": url}

    def fill(self) -> dict[int, int]:
        self.call("POST", f"reset/{self.count}/7")
        return dict.fromkeys(range(1, self.count + 1), 0)

    def write(self, number: int, revision: int) -> None:
        self.call("PUT", f"item/{number}/{revision}")

    def delete(self, number: int) -> None:
        self.call("DELETE", f"item/{number}/0")

    def read(self, row: Any) -> tuple[int, int]:
        return row["id"], row["revision"]
