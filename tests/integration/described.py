"""Checks, drafts and mirrors one real server with pagewalk-mirror and a description file alone."""

import json
import os
import random
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from worlds import World

SHIPPED = Path(__file__).resolve().parents[2] / "examples/descriptions"


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)


class Trial:
    def __init__(self, program: str, folder: Path, world: World) -> None:
        self.program, self.folder, self.world = program, folder, world
        self.right = SHIPPED / f"{world.file}.json"
        self.truth = world.fill()  # Each live row's revision.
        self.newest = max(self.truth)
        self.writes = 0
        self.chance = random.Random(1)

    def run(self) -> None:
        with self.writers():
            for _ in range(3):
                said = self.mirror("check", self.right)
        print(said)
        self.mistakes_fail()
        self.drafts_list_every_row()
        self.nothing_is_lost()

    def call(self, words: list[str], status: int = 0) -> "subprocess.CompletedProcess[str]":
        env = os.environ | self.world.variables
        done = subprocess.run([self.program, *words], env=env, capture_output=True, text=True, timeout=120)
        require(done.returncode == status, f"{words} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def mirror(self, line: str, description: Path, status: int = 0) -> str:
        db = [] if line == "check" else ["--db", str(self.folder / "mirror.db")]
        which = ["--description", str(description), "--resource", self.world.name]
        done = self.call([*line.split(), *which, *db], status)
        return done.stdout + done.stderr

    def with_setting(self, place: str, value: Any) -> Path:
        description = json.loads(self.right.read_text(encoding="utf-8"))
        *steps, last = place.split("/")
        inner = description["lists"][self.world.name]
        for step in steps:
            inner = inner[step]
        inner[last] = value
        (path := self.folder / "changed.json").write_text(json.dumps(description), encoding="utf-8")
        return path

    def change_a_row(self) -> None:
        number, kind = self.chance.choice(sorted(self.truth)), self.writes % 4
        if kind == 0:
            self.world.delete(number)
            del self.truth[number]
        else:
            self.newest += kind == 1
            number = self.newest if kind == 1 else number
            self.world.write(number, revision := self.truth.get(number, -1) + 1)
            self.truth[number] = revision
        self.writes += 1

    @contextmanager
    def writers(self, most: int = sys.maxsize) -> Iterator[None]:
        """Rows are edited, deleted and added meanwhile."""
        def keep_writing() -> None:
            while not stop.wait(0.01) and self.writes - before < most:
                self.change_a_row()

        stop, before = threading.Event(), self.writes
        with ThreadPoolExecutor() as pool:
            writing = pool.submit(keep_writing)
            try:
                while self.writes < before + 2 and not writing.done():
                    stop.wait(0.01)
                yield
            finally:
                stop.set()
        writing.result()

    def revisions(self, bodies: list[str]) -> dict[int, int]:
        return dict(found for body in bodies if (found := self.world.read(json.loads(body))))

    def mirrored(self) -> dict[int, int]:
        with closing(sqlite3.connect(self.folder / "mirror.db")) as db:
            return self.revisions([body for (body,) in db.execute("SELECT body FROM pagewalk_rows")])

    def mistakes_fail(self) -> None:
        for place, value, claim in self.world.mistakes:
            said = self.mirror("check", self.with_setting(place, value), status=1)
            require(f"{self.world.name}: {claim} fails" in said, f"{place} must fail `{claim}`:\n{said}")

    def drafts_list_every_row(self) -> None:
        for path in self.world.drafts:
            draft = self.call(["describe", f"{self.world.url}/{path}"]).stdout
            print(draft)
            require('"since"' in draft and "single_page" not in draft, "the draft lacks paging or a filter")
            (file := self.folder / "draft.json").write_text(draft, encoding="utf-8")
            listed = self.call(["list", "--description", str(file)]).stdout.splitlines()
            require(self.revisions(listed) == self.truth, f"the draft of {path} does not list every row")
            [name] = json.loads(draft)["lists"]
            drafted = self.folder / "drafted.db"
            self.call(["sync", "--description", str(file), "--db", str(drafted)])
            with closing(sqlite3.connect(drafted)) as db:
                [(count,)] = db.execute(f"SELECT count(DISTINCT id) FROM {name}")
            require(count == len(self.truth), f"the view of {path} has {count} rows")

    def nothing_is_lost(self) -> None:
        # Small pages, and a quota, leave the writers time to move rows across many of their edges.
        lists = json.loads(self.right.read_text(encoding="utf-8"))["lists"]
        cursor, place = lists[self.world.name]["cursor"], "cursor"
        while (kind := next(iter(cursor))).startswith(("by_", "reanchor")):
            cursor, place = cursor[kind], f"{place}/{kind}"
        small = self.with_setting(f"{place}/size", 10)
        first = self.writes
        for done, verb in enumerate(("sync", "sync", "reconcile") * 5):
            if done % 3 == 0 and self.writes >= first + 16:  # On a busy machine that may take several rounds.
                break
            before = dict(self.truth)
            # However slow the machine, fewer than half of the mirror's rows are deleted.
            with self.writers(most=len(self.truth)):
                print(self.mirror(f"{verb} --quota 1/50ms", small), end="")
            lost = (before.items() & self.truth.items()) - self.mirrored().items()
            require(not lost, f"{verb} lost rows that did not change meanwhile: {lost}")
        require(self.writes >= first + 16, "too few rows changed meanwhile")
        print(self.mirror("sync", self.right), end="")
        lost = self.truth.items() - self.mirrored().items()
        require(not lost, f"a quiet sync left rows missing or stale: {lost}")
        print(self.mirror("reconcile", self.right), end="")
        require(self.mirrored() == self.truth, "reconcile left deleted rows, or removed live ones")
        print(f"nothing was lost under {self.writes} writes")
