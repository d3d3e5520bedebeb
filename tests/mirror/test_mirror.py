"""Runs pagewalk-mirror as a user would. Usage: test_mirror.py PROGRAM [unittest's arguments]."""

import json
import os
import pty
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import closing, suppress
from typing import Any

from stand_in import StandIn

PROGRAM = os.path.abspath(sys.argv.pop(1))
TOKEN = "a-secret-token-4711"
ENV = os.environ | {"PAGEWALK_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.server = StandIn()
        self.addCleanup(self.server.close)
        self.db = self.enterContext(tempfile.TemporaryDirectory()) + "/mirror.db"

    def listing(self, line: str) -> list[str]:
        return ["list", *(self.server.url + line).split()]

    def keeping(self, line: str) -> list[str]:
        where = ["--api", "locco", "--base-url", self.server.url, "--resource", "employees", "--db", self.db]
        return [*line.split(), *where, "--header", "X-Company-Id: 7"]

    def run_program(self, words: list[str], status: int = 0) -> tuple[list[Any], str]:
        """The rows on standard output, and standard error."""
        done = subprocess.run([PROGRAM, *words], env=ENV, capture_output=True, encoding="utf-8", timeout=60)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn(TOKEN, done.stdout + done.stderr)
        self.assertNotIn("\033", done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()], done.stderr

    def start(self, words: list[str]) -> "subprocess.Popen[str]":
        pipe = subprocess.PIPE
        running = subprocess.Popen([PROGRAM, *words], env=ENV, stdout=pipe, stderr=pipe, text=True)
        self.enterContext(running)
        self.addCleanup(running.kill)
        return running

    def wait_for_requests(self, more: int) -> None:
        wanted, deadline = len(self.server.heard) + more, time.monotonic() + 30
        while len(self.server.heard) < wanted:
            self.assertLess(time.monotonic(), deadline, "the program stopped asking")
            time.sleep(0.01)

    def stored(self) -> list[Any]:
        with closing(sqlite3.connect(self.db)) as db:
            bodies = db.execute("SELECT body FROM pagewalk_rows ORDER BY CAST(key AS INTEGER)").fetchall()
        return [json.loads(body) for (body,) in bodies]


class List(Case):
    def test_every_style_gives_each_row_once_although_the_page_size_is_cut(self) -> None:
        for line in (
            "/link --paging link",
            "/next-url --paging next-url --rows /data --next /next",
            "/token --paging token --rows /data --next /meta/at --param skip",
            "/link --paging last-key --param after",
            "/counted --paging last-key --rows /data --param after --more /more",
            "/link --paging offset --param skip",
            "/counted --paging offset --rows /data --param skip --total /total",
            "/link --paging page",
            "/counted --paging page --rows /data --param page --total /total",
            "/all --paging single --key /name",
        ):
            for size in ("", " --size-param n", " --size-param n --size 4"):
                with self.subTest(line + size):
                    self.assertEqual(self.run_program(self.listing(line + size))[0], self.server.rows)

    def test_positions_overlap_so_that_deletions_hide_no_row(self) -> None:
        for line in ("/link --paging offset --param skip", "/link --paging page"):
            with self.subTest(line):
                self.server.heard.clear()
                self.server.delete_after_first = 3
                before = list(self.server.rows)
                rows, said = self.run_program(self.listing(line + " --size-param n --size 10"))
                self.assertEqual(rows, before)
                self.assertIn("completeness: proven", said)

    def test_the_urls_own_query_is_kept(self) -> None:
        rows, _ = self.run_program(self.listing("/link?after=20 --paging page"))
        self.assertEqual(rows, self.server.rows[20:])

    def test_a_limit_fetches_no_page_that_it_does_not_need(self) -> None:
        for limit, requests in ((0, 0), (10, 1), (11, 2), (20, 2)):
            with self.subTest(limit):
                self.server.heard.clear()
                rows, _ = self.run_program(self.listing(f"/link --paging link --limit {limit}"))
                self.assertEqual(rows, self.server.rows[:limit])
                self.assertEqual(len(self.server.heard), requests)

    def test_the_token_and_headers_go_with_every_request(self) -> None:
        self.run_program([*self.listing("/link --paging link"), "--header", "X-A: 1: 2", "--header=X-B:3"])
        sent = [(heard["Authorization"], heard["X-A"], heard["X-B"]) for heard in self.server.heard]
        self.assertGreater(len(sent), 2)
        self.assertEqual(set(sent), {(f"Bearer {TOKEN}", "1: 2", "3")})


class Usage(Case):
    def test_help_goes_to_standard_output(self) -> None:
        self.assertIn("--paging", subprocess.check_output([PROGRAM, "--help"], text=True))

    def test_wrong_usage_exits_with_2_names_the_cause_and_asks_nothing(self) -> None:
        mistakes: list[tuple[list[str], str]] = [
            ([], "sync, reconcile or list"),
            (["list", "--paging", "link"], "one URL"),
            (["list", "nowhere", "--paging", "link"], "http://"),
            (self.listing("/link"), "--paging is required"),
            (self.listing("/link --paging"), "--paging needs a value"),
            (self.listing("/link --paging scroll"), "--paging must be"),
            (self.listing("/link --paging link --paging page"), "more than once"),
            (self.listing(f"/link --paging link --token={TOKEN}"), "unknown option --token"),
            (self.listing("/link --paging token --next /at"), "--param is required"),
            (self.listing("/link --paging link --rows data"), "data"),
            (self.listing("/link --paging link --limit -1"), "--limit takes"),
            (self.listing("/link --paging link --size 0"), "--size"),
            (self.listing(f"/link --paging link --header {TOKEN}"), "--header takes"),
            (["sync"], "is required"),
            (self.keeping("sync --dry-run"), "unknown option --dry-run"),
            (self.keeping("sync --every soon"), "--every takes"),
            (self.keeping("sync --print=yes"), "takes no value"),
            (self.keeping(f"sync --print={TOKEN}"), "--print takes no value"),
            (self.keeping("reconcile --force="), "--force takes no value"),
            (self.keeping(f"sync --token {TOKEN}"), "unknown option --token"),
            (self.keeping(f"sync {TOKEN}"), "belongs to no option"),
            (self.keeping(f"sync --size={TOKEN}"), "--size takes"),
            (self.keeping("sync --reconcile-every 1h"), "needs --every"),
            (self.keeping("sync --concurrency 0"), "--concurrency takes"),
            (self.keeping("reconcile --concurrency 0"), "--concurrency takes"),
            (["drop", "--db", self.db], "--stream is required"),
            (self.keeping("sync")[:-2], "X-Company-Id"),
        ]
        for words, cause in mistakes:
            with self.subTest(cause):
                rows, said = self.run_program(words, 2)
                self.assertIn(cause, said)
                self.assertEqual((rows, self.server.heard), ([], []))
                self.assertFalse(os.path.exists(self.db))


class Failures(Case):
    def test_a_refusal_exits_with_1_and_the_vendors_code_but_not_the_token_that_it_echoes(self) -> None:
        for words in (self.listing("/link --paging link"), self.keeping("sync"), self.keeping("reconcile")):
            with self.subTest(words[0]):
                self.server.heard.clear()
                self.server.faults[1] = 401, {}, json.dumps({"code": "key_revoked", "message": TOKEN})
                self.assertIn("key_revoked", self.run_program(words, 1)[1])
                self.assertEqual(len(self.server.heard), 1)

    def test_the_rows_before_a_failure_are_printed(self) -> None:
        self.server.faults = {n: (404, {}, "{}") for n in range(2, 99)}
        self.assertEqual(self.run_program(self.listing("/link --paging link"), 1)[0], self.server.rows[:10])

    def test_a_page_that_is_absent_once_is_asked_for_again(self) -> None:
        self.server.faults[2] = 404, {}, "{}"
        self.assertEqual(self.run_program(self.listing("/link --paging link"))[0], self.server.rows)

    def test_a_transient_fault_is_retried_and_told(self) -> None:
        self.server.faults[2] = 200, {}, '[{"id": 11}, {"id'
        rows, said = self.run_program(self.listing("/link --paging link"))
        self.assertEqual(rows, self.server.rows)
        self.assertIn("1 retry", said)

    def test_a_missing_key_is_named(self) -> None:
        self.assertIn("/uuid", self.run_program(self.listing("/link --paging link --key /uuid"), 1)[1])

    def test_the_run_after_a_failure_completes_the_mirror(self) -> None:
        self.server.faults[2] = 403, {}, "{}"
        first, _ = self.run_program(self.keeping("sync --print"), 1)
        second, _ = self.run_program(self.keeping("sync --print"))
        self.assertEqual(first + second, self.server.rows)
        self.assertEqual(self.stored(), self.server.rows)

    def test_a_database_that_cannot_be_opened_is_named(self) -> None:
        self.db += "/below/mirror.db"
        self.assertIn(self.db, self.run_program(self.keeping("sync"), 1)[1])


class Keep(Case):
    def test_sync_prints_only_on_request_and_only_what_changed(self) -> None:
        self.assertEqual(self.run_program(self.keeping("sync"))[0], [])
        self.assertEqual(self.run_program(self.keeping("sync --print"))[0], [])
        self.server.rows[3] |= {"name": "edited", "updatedAt": "2021-01-01T00:00:00Z"}
        self.assertEqual(self.run_program(self.keeping("sync --print"))[0], [self.server.rows[3]])
        self.assertEqual(self.stored(), self.server.rows)

    def test_restart_reads_again_what_a_poll_would_not_ask_for(self) -> None:
        self.server.rows[-1]["updatedAt"] = "2021-01-01T00:00:00Z"
        self.run_program(self.keeping("sync"))
        self.server.rows[0]["name"] = "edited with no new timestamp"
        self.assertEqual(self.run_program(self.keeping("sync --print"))[0], [])
        self.assertEqual(self.run_program(self.keeping("sync --restart --print"))[0], [self.server.rows[0]])
        self.assertEqual(self.stored(), self.server.rows)

    def test_a_dry_run_counts_what_reconcile_then_repairs(self) -> None:
        self.run_program(self.keeping("sync"))
        before = self.stored()
        del self.server.rows[5:7]
        self.server.rows[0]["name"] = "edited with no new timestamp"
        rows, said = self.run_program(self.keeping("reconcile --dry-run --print"))
        self.assertIn("0 missing, 1 differing, 2 no longer listed, 0 removed", said)
        self.assertEqual((rows, self.stored()), ([], before))
        self.assertEqual(self.run_program(self.keeping("reconcile --print"))[0], [self.server.rows[0]])
        self.assertEqual(self.stored(), self.server.rows)

    def test_removing_most_rows_takes_force(self) -> None:
        self.run_program(self.keeping("sync"))
        del self.server.rows[5:]
        self.assertIn("force", self.run_program(self.keeping("reconcile"), 1)[1])
        self.assertEqual(len(self.stored()), 25)
        self.run_program(self.keeping("reconcile --force"))
        self.assertEqual(self.stored(), self.server.rows)


class Streams(Case):
    def streams(self) -> list[Any]:
        return self.run_program(["streams", "--db", self.db])[0]

    def test_a_stream_is_listed_renamed_and_dropped(self) -> None:
        self.run_program(self.keeping("sync --scope old"))
        self.run_program(self.keeping("sync --scope other"))
        old, other = self.streams()
        self.assertEqual((old["scope"], old["resource"], old["rows"]), ("old", "employees", 25))
        self.assertIn("mark", old["checkpoint"])
        rename = ["rename", "--db", self.db, "--stream", old["id"]]
        self.assertIn("drop it first", self.run_program([*rename, "--to-scope", "other"], 1)[1])
        self.assertIn("another name", self.run_program(rename, 2)[1])
        self.run_program([*rename, "--to-scope", "new"])
        self.assertEqual(self.streams()[0]["checkpoint"], old["checkpoint"])
        self.assertEqual(self.run_program(self.keeping("sync --scope new --print"))[0], [])
        self.assertIn("no stream", self.run_program(["drop", "--db", self.db, "--stream", old["id"]], 1)[1])
        self.run_program(["drop", "--db", self.db, "--stream", other["id"]])
        self.assertEqual([each["scope"] for each in self.streams()], ["new"])
        self.assertEqual(self.stored(), self.server.rows)

    def test_a_value_is_taken_as_it_stands(self) -> None:
        self.run_program(self.keeping("sync"))
        for value in ("[a,b]", "", "--db=x", "--", "{}", '"a\\\t\x1f"'):
            for words in (["--to-filter", value], [f"--to-filter={value}"]):
                with self.subTest(words):
                    old = self.streams()[0]
                    rest = ["--to-scope", old["scope"] + "+", "--db", self.db, "--stream", old["id"]]
                    self.run_program(["rename", *words, *rest])
                    self.assertEqual(self.streams()[0]["filter"], value)

    def test_a_mistyped_file_is_not_made(self) -> None:
        self.assertIn("no database", self.run_program(["streams", "--db", self.db], 1)[1])
        self.assertFalse(os.path.exists(self.db))


class Output(Case):
    def test_every_walk_can_be_traced_and_widened(self) -> None:
        for words in (self.listing("/link --paging page --size-param n"), self.keeping("sync"),
                      self.keeping("reconcile")):
            with self.subTest(words[0]):
                _, said = self.run_program([*words, "--trace", "--concurrency", "4"])
                self.assertIn(f"> GET {self.server.url}", said)
                self.assertIn("> Authorization: ***\n", said)
                self.assertIn("< 200 after", said)
                self.assertIn("completeness: proven", said)

    def test_a_closed_standard_output_is_an_error_only_if_rows_are_to_go_there(self) -> None:
        for words, status in ((self.listing("/link --paging link"), 1), (self.keeping("sync --print"), 1),
                              (self.keeping("sync"), 0)):
            with self.subTest(words[:2]):
                done = subprocess.run(["sh", "-c", '"$@" >&-', "sh", PROGRAM, *words], env=ENV,
                                      stderr=subprocess.PIPE, text=True, timeout=60)
                self.assertEqual(done.returncode, status, done.stderr)
                self.assertEqual("standard output" in done.stderr, status == 1)
                self.assertEqual(self.server.heard == [], status == 1)

    def test_a_reader_that_has_gone_is_an_error(self) -> None:
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        done = subprocess.run([PROGRAM, *self.listing("/link --paging link")], env=ENV, stdout=writing,
                              stderr=subprocess.PIPE, text=True, timeout=60)
        self.assertEqual(done.returncode, 1)
        self.assertIn("Broken pipe", done.stderr)


class Signals(Case):
    def test_a_signal_ends_the_wait_for_a_locked_database(self) -> None:
        self.run_program(self.keeping("sync"))
        self.server.rows[0] |= {"updatedAt": "2021-01-01T00:00:00Z"}
        with closing(sqlite3.connect(self.db)) as other:
            other.execute("BEGIN IMMEDIATE")
            self.server.heard.clear()
            running = self.start(self.keeping("sync"))
            while not self.server.heard and running.poll() is None:
                time.sleep(0.01)
            time.sleep(0.3)
            running.terminate()
            self.assertIn("cancelled", running.communicate(timeout=20)[1])
            self.assertEqual(running.returncode, 1)

    def test_a_signal_ends_a_write_to_a_pipe_that_nobody_reads(self) -> None:
        self.server.rows[0]["name"] = "x" * 1_000_000
        running = self.start(self.listing("/link --paging link"))
        assert running.stdout
        running.stdout.read(1)
        running.terminate()
        self.assertEqual(running.wait(20), 1)

    def test_polling_picks_up_changes_and_ends_cleanly(self) -> None:
        for year, ending in ((2021, signal.SIGINT), (2022, signal.SIGTERM)):
            with self.subTest(ending.name):
                running = self.start(self.keeping("sync --every 20ms --print"))
                self.wait_for_requests(5)
                self.server.rows[0] = self.server.rows[0] | {"updatedAt": f"{year}-01-01T00:00:00Z"}
                self.wait_for_requests(4)
                running.send_signal(ending)
                printed, said = running.communicate(timeout=30)
                self.assertEqual(running.returncode, 0, said)
                self.assertEqual(json.loads(printed.splitlines()[-1]), self.server.rows[0])
                self.assertEqual(self.stored(), self.server.rows)

    def test_a_signal_cuts_a_wait_short_and_only_a_poller_calls_that_done(self) -> None:
        for line, status in (("sync --every 1h", 0), ("sync", 1)):
            with self.subTest(line):
                self.server.faults[len(self.server.heard) + 1] = 429, {"Retry-After": "200"}, "{}"
                running = self.start(self.keeping(line))
                assert running.stderr
                self.assertIn("retrying", running.stderr.readline())
                running.terminate()
                self.assertEqual(running.wait(30), status)


class Terminal(Case):
    def test_a_progress_line_is_shown_and_then_replaced_by_the_summary(self) -> None:
        self.server.faults[2] = 503, {}, "{}"
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        with subprocess.Popen([PROGRAM, *self.keeping("sync")], env=ENV, stderr=terminal) as running:
            os.close(terminal)
            shown = b""
            with suppress(OSError):  # How Linux says that the other side has closed.
                while more := os.read(screen, 4096):
                    shown += more
        self.assertEqual(running.returncode, 0)
        *progress, summary = shown.decode().split("\r\033[K")
        self.assertRegex("|".join(progress), r"\|10 rows in 2 requests[^|\n]*, waiting\|")
        self.assertRegex(summary, r"^pagewalk-mirror: 25 rows in \d requests.*proven\r\n$")


if __name__ == "__main__":
    unittest.main()
