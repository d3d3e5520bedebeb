"""Runs pagewalk-mirror's verbs on description files.

Usage: test_descriptions.py PROGRAM [unittest's arguments].
The mirror is in SQLite, or in the PostgreSQL database that PAGEWALK_POSTGRES names.
"""

import json
import os
import signal
import sqlite3
import subprocess
import threading
import time
import unittest
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from stand_in import Reply, StandIn
from test_mirror import ENV, PROGRAM, TOKEN, Case

POSTGRES = os.environ.get("PAGEWALK_POSTGRES")


class Family(StandIn):
    """Also lists users and the notes of each, and has a feed."""

    notes: dict[str, list[Any]] = {}
    feed = [{"id": 1}, {"id": 2}, {"id": 3}]
    token = "old"  # The feed takes no other.
    refused: str | None = None
    together = threading.Barrier(1)  # No user's notes are given until so many are asked for.

    def answer(self, target: str, headers: dict[str, str]) -> Reply:
        steps = [unquote(step) for step in urlsplit(target).path.split("/")]
        if steps[1] == "feed":
            since = urlsplit(target).query.removeprefix("since=")
            body = json.dumps({"rows": [] if since else self.feed, "token": self.token})
            return (200, {}, body) if since in ("", self.token) else (410, {}, "{}")
        if steps[1] != "users":
            return super().answer(target, headers)
        self.heard.append(headers)
        if len(steps) == 2:
            return 200, {}, json.dumps([{"id": name, "name": name or None} for name in self.notes])
        if steps[2] == self.refused:
            return 403, {}, "{}"
        self.together.wait(20)
        return (200, {}, json.dumps(self.notes[steps[2]])) if steps[2] in self.notes else (404, {}, "{}")


class Described(Case):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.family = Family()
        self.addCleanup(self.server.close)
        self.family.notes = {"a/b": [{"id": 1}, {"id": 2}], "c%": [{"id": 3}], "d": [{"id": 4}]}
        self.file = Path(self.db).with_name("api.json")
        whole: Any = {"single_page": {}}
        self.lists: Any = {
            "notes": {"parent": "users", "endpoint": {"path": "users/{/name}/notes"}, "cursor": whole,
                      "columns": {"id": "integer"}},
            "users": {"endpoint": {"path": "users", "trust": {"replica_lag": "0s"}}, "cursor": whole},
            "staff": {
                "endpoint": {"path": "api/v1/employees", "rows": "/items", "total": "/total",
                             "since": "modifiedSince"},
                "cursor": {"by_page": {"size_param": "pageSize"}},
                "version": {"timestamp": {"at": "/updatedAt"}},
                "policy": {"newest_seen": {}},
                "columns": {"id": "integer", "name": "text"},
            },
        }
        if POSTGRES:
            self.db = POSTGRES
            self.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    def words(self, line: str) -> list[str]:
        api = {"base_url": self.server.url, "auth": {"bearer": {"env": "PAGEWALK_TOKEN"}},
               "traffic": {"budget": {"quota": {"requests": 1000, "per": "1s"}}}}
        self.file.write_text(json.dumps({"api": api, "lists": self.lists}), encoding="utf-8")
        keeps = line.startswith(("sync", "reconcile"))
        return [*line.split(), "--description", str(self.file), *(["--db", self.db] if keeps else [])]

    def query(self, sql: str) -> list[str]:
        """Each row's values, joined by bars."""
        if POSTGRES:
            command = ["psql", "--no-psqlrc", "-qAt", "-v", "ON_ERROR_STOP=1", "-c", sql, POSTGRES]
            env = os.environ | {"PGTZ": "Asia/Tokyo"}
            done = subprocess.run(command, capture_output=True, text=True, check=True, env=env)
            return done.stdout.splitlines()
        with closing(sqlite3.connect(self.db, timeout=30)) as db:
            return ["|".join("" if each is None else str(each) for each in row) for row in db.execute(sql)]

    def notes(self) -> list[str]:
        return self.query("SELECT id FROM notes ORDER BY id")


class Keep(Described):
    def test_every_list_is_kept_or_the_one_named_with_its_parents(self) -> None:
        self.run_program(self.words("sync --resource notes"))
        self.assertEqual(self.query("SELECT count(*) FROM pagewalk_rows"), ["7"])
        self.assertIn("staff: 25 rows", self.run_program(self.words("sync"))[1])
        self.assertEqual(self.query("SELECT sum(id) FROM staff"), ["325"])
        self.assertEqual(self.notes(), ["1", "2", "3", "4"])
        self.assertEqual(self.server.heard[0]["Authorization"], f"Bearer {TOKEN}")

    def test_children_go_with_their_parent_but_only_once_reconcile_has_removed_it(self) -> None:
        self.run_program(self.words("sync"))
        del self.family.notes["a/b"]
        self.assertIn("users and their notes: 4 rows in 3 requests", self.run_program(self.words("sync"))[1])
        self.run_program(self.words("reconcile --dry-run"))
        self.assertEqual(self.notes(), ["1", "2", "3", "4"])
        self.run_program(self.words("reconcile --resource users"))
        self.assertEqual(self.notes(), ["3", "4"])

    def test_child_lists_are_asked_for_at_once(self) -> None:
        self.family.together = threading.Barrier(3)
        for verb in ("sync", "reconcile"):
            self.assertNotIn("retr", self.run_program(self.words(f"{verb} --concurrency 3"))[1])
        self.assertEqual(self.notes(), ["1", "2", "3", "4"])

    def test_reconcile_removes_a_child_and_drops_the_stream_of_a_parent(self) -> None:
        self.lists["notes"]["endpoint"]["trust"] = {"replica_lag": "0s"}
        self.run_program(self.words("sync --resource notes"))
        self.family.notes = {"a/b": [{"id": 2}], "d": [{"id": 4}]}
        self.run_program(self.words("reconcile --resource notes --concurrency 4"))
        self.assertEqual(self.notes(), ["2", "4"])
        self.assertEqual(len(self.run_program(["streams", "--db", self.db])[0]), 3)

    def test_a_child_list_that_is_refused_does_not_stop_its_siblings(self) -> None:
        self.family.refused = "a/b"
        said = self.run_program(self.words("sync --resource notes"), status=1)[1]
        self.assertIn("notes of a/b: the server answered 403", said)
        self.assertEqual(self.notes(), ["3", "4"])

    def test_a_list_that_fails_does_not_stop_the_others(self) -> None:
        self.lists["notes"]["endpoint"]["path"] = "users/x{/name}/notes"
        said = self.run_program(self.words("sync"), status=1)[1]
        self.assertIn("notes of d: the server answered 404", said)
        self.assertEqual(self.query("SELECT count(*) FROM staff"), ["25"])

    def test_a_parent_without_the_value_is_named_and_the_others_are_kept(self) -> None:
        self.family.notes[""] = []
        self.lists["users"]["endpoint"]["key"] = ""
        for _ in range(2):
            self.assertIn("found null at /name", self.run_program(self.words("sync"), status=1)[1])
        self.assertEqual(self.notes(), ["1", "2", "3", "4"])

    def test_a_parents_value_reaches_the_terminal_escaped(self) -> None:
        self.family.refused = "a\x1b[2J\nb"
        self.family.notes[self.family.refused] = []
        said = self.run_program(self.words("sync --resource notes"), status=1)[1]
        self.assertIn(r"notes of a\x1b[2J\x0ab: the server answered 403", said)
        self.assertNotIn("\x1b", said)

    def test_a_description_with_no_end_is_refused(self) -> None:
        said = self.run_program(["check", "--description", "/dev/zero"], status=2)[1]
        self.assertIn("longer than 4194304 bytes", said)

    def test_polling_takes_up_new_parents_and_drops_deleted_ones(self) -> None:
        running = self.start(self.words("sync --resource notes --every 100ms --reconcile-every 200ms"))
        self.wait_for_requests(4)
        self.family.notes = {"a/b": [{"id": 1}, {"id": 2}], "d": [{"id": 4}], "e": [{"id": 5}]}
        deadline = time.monotonic() + 30
        while self.notes() != ["1", "2", "4", "5"]:
            self.assertLess(time.monotonic(), deadline, self.notes())
            time.sleep(0.05)
        running.send_signal(signal.SIGTERM)
        self.assertEqual(running.wait(10), 0)

    def test_an_expired_token_fails_the_run_unless_it_may_restart(self) -> None:
        self.lists = {"notes": {
            "endpoint": {"path": "feed", "rows": "/rows", "trust": {"replica_lag": "0s"}},
            "cursor": {"single_page": {}},
            "policy": {"sync_token": {"at": "/token", "param": "since"}},
            "columns": {"id": "integer"},
        }}
        self.run_program(self.words("sync"))
        self.family.feed = [{"id": 2}, {"id": 3}, {"id": 4}]
        self.family.token = "new"
        self.assertIn("410", self.run_program(self.words("sync"), status=1)[1])
        self.assertEqual(self.notes(), ["1", "2", "3"])
        self.run_program(self.words("sync --restart-when-expired"))
        self.assertEqual(self.notes(), ["2", "3", "4"])
        self.assertIn("0 rows in 1 request", self.run_program(self.words("sync"))[1])

    def test_wrong_usage_and_mistakes_in_the_file_are_status_2(self) -> None:
        said = self.run_program(self.words("sync --resource stuff"), status=2)[1]
        self.assertIn('nearest is "staff"', said)
        self.run_program(self.words("sync --api locco"), status=2)
        self.run_program(["check", "--description", str(self.file) + ".gone"], status=2)
        self.lists["again"] = self.lists["users"]
        self.assertIn("endpoint.filter", self.run_program(self.words("sync"), status=2)[1])
        self.lists["staff"]["endpoint"]["sinse"] = "x"
        self.assertIn("/lists/staff/endpoint/sinse", self.run_program(self.words("list"), status=2)[1])
        self.assertEqual(self.server.heard, [])


class Unattended(Described):
    def test_the_version_is_printed(self) -> None:
        said = subprocess.check_output([PROGRAM, "--version"])
        self.assertRegex(said, rb"^pagewalk-mirror \d+\.\d+\.\d+\n$")

    def test_each_list_has_a_summary_and_each_stream_its_last_run(self) -> None:
        self.family.refused = "d"
        lines = self.run_program(self.words("sync --summary -"), status=1)[0]
        self.assertEqual([(one["list"], one["outcome"], one["streams"], one["written"]) for one in lines],
                         [("users", "done", 1, 3), ("staff", "done", 1, 25), ("notes", "failed", 3, 3)])
        self.assertEqual(lines[2]["failures"][0]["parent"], "d")
        streams = self.run_program(["streams", "--db", self.db])[0]
        runs = {each["parent"]["key"]: each["last_run"] for each in streams if each["list"] == "notes"}
        self.assertEqual({key: run["outcome"] for key, run in runs.items()},
                         {"a/b": "done", "c%": "done", "d": "stopped"})
        self.assertIn("403", runs["d"]["problem"])
        self.assertAlmostEqual(datetime.fromisoformat(runs["d"]["began"]).timestamp(), time.time(), delta=600)

    def test_a_list_that_stops_for_good_ends_the_polling_unless_it_is_to_keep_going(self) -> None:
        self.server.faults[2] = 403, {}, "{}"
        del self.lists["notes"]
        self.assertIn("staff has stopped for good", self.run_program(self.words("sync --every 1h"), 1)[1])
        self.assertEqual(self.query("SELECT count(*) FROM pagewalk_rows"), ["3"])
        self.server.faults[len(self.server.heard) + 2] = 403, {}, "{}"
        running = self.start(self.words("sync --every 20ms --keep-going"))
        self.wait_for_requests(6)
        running.send_signal(signal.SIGTERM)
        self.assertEqual(running.wait(10), 1)

    def test_deleted_rows_are_counted_and_their_removable_share_can_be_set(self) -> None:
        self.run_program(self.words("sync --resource users"))
        del self.family.notes["d"]
        said = self.run_program(self.words("sync --resource users"))[1]
        self.assertIn("1 stored row is no longer listed; `reconcile`", said)
        reconcile = "reconcile --resource users --removable-share"
        self.assertIn("removable share", self.run_program(self.words(f"{reconcile} 10%"), status=1)[1])
        self.run_program(self.words(f"{reconcile} 1.5"), status=2)
        self.assertIn("1 removed", self.run_program(self.words(f"{reconcile} 0.4"))[1])

    def test_a_restart_reads_every_child_list_again(self) -> None:
        self.lists["notes"] |= {"version": {"sequence": {"at": "/id"}},
                                "policy": {"highest_seen": {"margin": 0}}}
        runs = [self.run_program(self.words(f"sync --resource notes --summary - {more}"))[0][1]["rows"]
                for more in ("", "", "--restart")]
        self.assertEqual(runs, [4, 3, 4])

    def test_as_many_lists_are_in_flight_as_there_are_files_for(self) -> None:
        self.family.notes = {str(number): [{"id": number}] for number in range(304)}
        self.family.together = threading.Barrier(4)
        words = self.words("sync --resource notes --concurrency 1024")
        limited = ["prlimit", "--nofile=128", PROGRAM, *words]
        done = subprocess.run(limited, env=ENV, capture_output=True, text=True, timeout=60)
        self.assertEqual((done.returncode, len(self.notes())), (0, 304), done.stderr)
        self.assertIn("allows 19 requests in flight", done.stderr)


class Views(Described):
    def test_columns_have_their_types_whatever_their_names_and_spellings(self) -> None:
        self.family.notes = {"a": [
            {"id": "9007199254740993", "o'k": {"a.b": [7.5]}, "paid": True,
             "sum": "90071992547409.93", "at": "2031-02-28T01:00:00+02:00"},
            {"id": 2, "paid": "false", "sum": 1.25, "at": "2031-02-28 01:00:00"},
            {"id": 3, "sum": None},
            {"id": 4, "at": "2031-02-28T01:00:00.000-0300"},
            {"id": 5, "at": "2031-02-28T01:00:00+02"},
        ]}
        self.lists["notes"]["columns"] = {
            "id": "integer", 'a "b"': {"at": "/o'k/a.b/0", "type": "real"},
            "paid": "boolean", "sum": "decimal", "at": "timestamp",
        }
        self.run_program(self.words("sync --resource notes"))
        time_of = "to_char(at AT TIME ZONE 'UTC', 'DD HH24')" if POSTGRES else "strftime('%d %H', at)"
        columns = f'id - 1, "a ""b""" * 3, CAST(paid AS integer), sum, {time_of}'
        self.assertEqual(
            self.query(f"SELECT {columns} FROM notes ORDER BY id"),
            ["1||0|1.25|28 01", "2||||", "3||||28 04", "4||||27 23",
             "9007199254740992|22.5|1|90071992547409.93|27 23"])

    def test_a_run_that_changes_a_view_counts_the_values_that_do_not_fit(self) -> None:
        self.family.notes = {"a": [{"id": 1, "n": "12,50"}, {"id": "x", "n": 10.5}, {"id": 3, "n": ""}]}
        said = self.run_program(self.words("sync"))[1]
        self.assertIn('notes: 1 value does not fit the type of the column "id"', said)
        self.assertNotIn("not fit", self.run_program(self.words("sync"))[1])
        self.lists["notes"]["columns"] = {"n": "integer"}
        said = self.run_program(self.words("sync"))[1]
        self.assertIn('notes: 2 values do not fit the type of the column "n"', said)
        self.family.notes["a"].append({"id": 4, "n": "n/a"})
        self.assertIn("notes: 3 values do not fit", self.run_program(self.words("reconcile"))[1])

    def test_a_childs_view_has_no_rows_of_a_list_below_it(self) -> None:
        self.lists["notes"]["endpoint"]["path"] = "users/{/name}"
        self.lists["deeper"] = self.lists["notes"] | {"endpoint": {"path": "users/{/name}/notes"}}
        self.run_program(self.words("sync"))
        self.assertEqual(self.notes(), ["1", "2", "3", "4"])

    def test_a_view_follows_its_description_and_replaces_nothing_of_the_users(self) -> None:
        self.run_program(self.words("sync"))
        self.lists["staff"]["columns"] = {"whole": {"at": "", "type": "json"}}
        self.run_program(self.words("sync"))
        self.assertIn('"updatedAt"', "".join(self.query("SELECT whole FROM staff")))
        self.query("CREATE VIEW users AS SELECT 1 AS mine")
        self.lists["users"]["columns"] = {"id": "text"}
        self.assertIn("of its own", self.run_program(self.words("sync"), status=1)[1])
        self.assertEqual(self.query("SELECT mine FROM users"), ["1"])


class Inspect(Described):
    def output_of(self, words: list[str], status: int = 0) -> str:
        done = subprocess.run([PROGRAM, *words], env=ENV, capture_output=True, encoding="utf-8", timeout=60)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotIn(TOKEN, done.stdout + done.stderr)
        return done.stdout

    def test_list_prints_every_list_and_the_children_of_each_parent(self) -> None:
        self.assertEqual(len(self.run_program(self.words("list"))[0]), 4 + 3 + 25)
        self.assertEqual(self.run_program(self.words("list --resource notes --limit 3"))[0],
                         [{"id": 1}, {"id": 2}, {"id": 3}])

    def test_a_wider_list_prints_the_same_rows_in_the_same_order(self) -> None:
        wide = self.run_program(self.words("list --resource staff --concurrency 4"))[0]
        self.assertEqual(wide, self.server.rows)
        self.run_program(self.words("list --concurrency 0"), status=2)

    def test_check_says_what_holds_and_names_the_setting_that_fails(self) -> None:
        said = self.output_of(self.words("check"))
        self.assertIn("notes: key holds", said)
        self.assertIn("staff: since holds", said)
        traced = [PROGRAM, *self.words("check --trace")]
        done = subprocess.run(traced, env=ENV, capture_output=True, text=True)
        self.assertIn("modifiedSince=", done.stderr)
        self.assertIn("updatedAt", done.stderr)
        self.assertNotIn(TOKEN, done.stderr)
        self.lists["staff"]["endpoint"]["since"] = "from"
        said = self.output_of(self.words("check"), status=1)
        self.assertIn("staff: since fails (change `endpoint.since`)", said)

    def test_check_looks_for_a_parent_with_rows_and_fails_if_it_can_test_nothing(self) -> None:
        self.family.notes = {"a": [], "b": [{"id": 1}]}
        self.assertIn("notes: key holds", self.output_of(self.words("check --resource notes")))
        self.family.notes["b"] = []
        self.assertIn("could not be tested", self.output_of(self.words("check --resource notes"), status=1))

    def test_a_draft_names_its_secrets_and_mirrors_the_list(self) -> None:
        url = self.server.url + "/api/v1/employees"
        draft = self.output_of(["describe", url, "--header", f"X-Api-Key: {TOKEN}"])
        self.assertIn("PAGEWALK_X_API_KEY", draft)
        self.assertEqual(self.server.heard[-1]["X-Api-Key"], TOKEN)
        self.file.write_text(self.output_of(["describe", url]), encoding="utf-8")
        self.run_program(["sync", "--description", str(self.file), "--db", self.db])
        self.assertEqual(self.query("SELECT count(*) FROM employees WHERE id > 5"), ["20"])


if __name__ == "__main__":
    unittest.main()
