"""Mirrors a Gitea organisation from one description, under renames, deletions and kills."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

from described import SHIPPED, require
from worlds import Gitea

COLUMNS = {"repos": "id, org, name", "issues": "id, repo, number, title", "comments": "id, repo, issue, body"}


class Organisation:
    def __init__(self, program: str, folder: Path, server: Gitea) -> None:
        self.program, self.db, self.call = program, folder / "organisation.db", server.call
        self.env = os.environ | server.variables

    def run(self) -> None:
        for org in ("acme", "other"):
            self.call("POST", "orgs", {"username": org})
        for name in ("a", "b", "c", "d"):
            self.add("acme", name)
        self.add("other", "a")
        self.mirror("check")
        self.mirror("sync", org="other")
        self.kill_then("sync", after=range(2, 30, 6))
        self.require_equal("the first load")

        self.rename("a", "e")
        self.add("acme", "a")
        for old, new in (("b", "swapped"), ("c", "b"), ("swapped", "c")):
            self.rename(old, new)
        self.kill_then("sync", after=range(2, 40, 5))
        self.require_equal("renames")

        self.call("DELETE", "repos/acme/d")
        self.rename("e", "d")
        self.call("DELETE", "repos/acme/b/issues/1")
        comment = self.call("GET", "repos/acme/c/issues/2/comments")[0]
        self.call("DELETE", f"repos/acme/c/issues/comments/{comment['id']}")
        self.call("PATCH", "repos/acme/c/issues/3", {"title": "edited", "state": "closed"})
        self.kill_then("sync", after=range(3, 30, 9))
        self.kill_then("reconcile", after=range(2, 40, 5))
        self.require_equal("deletions")

    def add(self, org: str, name: str) -> None:
        repo = self.call("POST", f"orgs/{org}/repos", {"name": name})
        for number in range(1, 4):
            self.call("POST", f"repos/{org}/{name}/issues", {"title": f"{repo['id']}.{number}"})
            for each in range(number - 1):
                self.call("POST", f"repos/{org}/{name}/issues/{number}/comments", {"body": str(each)})

    def rename(self, old: str, new: str) -> None:
        self.call("PATCH", f"repos/acme/{old}", {"name": new})

    def command(self, verb: str, org: str = "acme") -> list[str]:
        keeping = [] if verb == "check" else ["--db", str(self.db), "--concurrency", "4"]
        return [self.program, verb, "--description", str(SHIPPED / "gitea_organisation.json"),
                "--set", f"org={org}", *keeping]

    def mirror(self, verb: str, org: str = "acme") -> None:
        done = subprocess.run(self.command(verb, org), env=self.env, timeout=120)
        require(done.returncode == 0, f"{verb} gave {done.returncode}")

    def kill_then(self, verb: str, after: range) -> None:
        """Kills a run at each of these numbers of requests, and then lets one end."""
        for requests in after:
            traced = [*self.command(verb), "--trace"]
            with subprocess.Popen(traced, env=self.env, stderr=subprocess.PIPE, text=True) as running:
                for line in running.stderr or ():
                    if (requests := requests - line.startswith("> GET")) == 0:
                        running.kill()
        self.mirror(verb)

    def require_equal(self, after: str) -> None:
        truth: dict[str, list[Any]] = {name: [] for name in COLUMNS}
        for org in ("acme", "other"):
            for repo in self.call("GET", f"orgs/{org}/repos"):
                name, issues = repo["name"], f"repos/{repo['full_name']}/issues"
                truth["repos"].append((repo["id"], org, name))
                for issue in self.call("GET", f"{issues}?state=all"):
                    truth["issues"].append((issue["id"], name, issue["number"], issue["title"]))
                    for each in self.call("GET", f"{issues}/{issue['number']}/comments"):
                        truth["comments"].append((each["id"], name, issue["number"], each["body"]))
        with closing(sqlite3.connect(self.db)) as db:
            for name, columns in COLUMNS.items():
                shown = sorted(db.execute(f"SELECT {columns} FROM {name}"))
                require(shown == sorted(truth[name]), f"after {after}, {name} is {shown}, not {truth[name]}")
            [(stored,)] = db.execute("SELECT count(*) FROM pagewalk_rows")
        require(stored == sum(map(len, truth.values())), f"after {after}, some rows are in no view")
        print(f"after {after}, the views equal the server: {stored} rows")
