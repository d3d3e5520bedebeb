"""Starts one real server on loopback in a temporary folder, runs its tests, and stops it.

Usage: run.py SERVER TESTS MIRROR TUTORIAL..., where all but the first are programs. All servers but Django
come from the prefix in PAGEWALK_SERVERS.
"""

import os
import pwd
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import described
import organisation
import signing_in
import tutorial
import worlds

USER, PASSWORD = "tester", "only-for-this-run"


@dataclass
class Stage:
    program: str
    mirror: str
    lessons: list[str]
    folder: Path
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(re.sub(r"(?m)^ +", "", text))
        return str(self.folder / name)

    @contextmanager
    def serving(self, command: list[str], ready_path: str, grace: int = 20, **how: Any) -> Iterator[None]:
        log = self.folder / "server.log"
        with log.open("w") as output:
            server = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **how
            )
        try:
            self.wait_for(server, ready_path)
            yield
        except BaseException:
            print("The server's log ends:", *log.read_text(errors="replace").splitlines()[-20:], sep="\n")
            raise
        finally:
            server.terminate()
            try:
                server.wait(grace)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()

    def wait_for(self, server: "subprocess.Popen[bytes]", path: str) -> None:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline, why = time.monotonic() + 120, "it ended"
        while server.poll() is None and time.monotonic() < deadline:
            try:
                direct.open(self.url + path, timeout=10).close()
                return
            except OSError as problem:
                why = str(problem)
                time.sleep(0.1)
        sys.exit(f"the server did not start: {why}")

    def test_descriptions(self, world: worlds.World) -> None:
        described.Trial(self.mirror, self.folder, world).run()

    def test(self, suite: str) -> None:
        given = {"URL": self.url, "FOLDER": str(self.folder), "USER": USER, "PASSWORD": PASSWORD}
        env = os.environ | {f"SERVER_{name}": value for name, value in given.items()}
        command = [self.program, f"--test-suite={suite}"]
        done = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True)
        print(done.stdout, flush=True)
        if done.returncode != 0 or not re.search(r"test cases: +[1-9]", done.stdout):
            sys.exit(f"the suite {suite} failed, or is empty")


def installed(name: str, folder: str = "bin") -> str:
    prefix = os.environ.get("PAGEWALK_SERVERS")
    if not prefix or not (program := Path(prefix, folder, name)).exists():
        sys.exit(f"set PAGEWALK_SERVERS to a prefix that holds {folder}/{name}")
    return str(program.absolute())


def drf(stage: Stage) -> None:
    site = str(Path(__file__).resolve().with_name("drf_server.py"))
    # Debian installs Django for its own Python only.
    with stage.serving(["/usr/bin/python3", site, str(stage.port), "items.db"], "/truth"):
        stage.test("drf")
        stage.test_descriptions(worlds.Django(stage.url))


def couchdb(stage: Stage) -> None:
    program = installed("couchdb")
    defaults = Path(program).parent.parent / "lib/couchdb/etc/default.ini"
    settings = stage.write(
        "local.ini",
        f"""[couchdb]
        database_dir = {stage.folder}/data
        view_index_dir = {stage.folder}/data
        single_node = true
        [smoosh]
        state_dir = {stage.folder}/data
        [chttpd]
        bind_address = 127.0.0.1
        port = {stage.port}
        [admins]
        {USER} = {PASSWORD}
        """,
    )
    env = os.environ | {
        "HOME": str(stage.folder),
        "ERL_CRASH_DUMP": str(stage.folder / "crash.dump"),
        "COUCHDB_INI_FILES": f"{defaults} {settings}",
        # A node without a name starts no epmd, which would outlive it.
        "COUCHDB_ARGS_FILE": stage.write("vm.args", "+Bd -noinput +sbwt none +sbwtdcpu none +sbwtdio none\n"),
    }
    for suite in ("couchdb", "couchdb restarted"):
        with stage.serving([program], "/_up", env=env):
            stage.test(suite)


def gitea(stage: Stage) -> None:
    program = installed("gitea")
    settings = stage.write(
        "app.ini",
        f"""[server]
        HTTP_ADDR = 127.0.0.1
        HTTP_PORT = {stage.port}
        ROOT_URL = {stage.url}/
        DISABLE_SSH = true
        OFFLINE_MODE = true
        [database]
        DB_TYPE = sqlite3
        SQLITE_JOURNAL_MODE = WAL
        [security]
        INSTALL_LOCK = true
        [indexer]
        ISSUE_INDEXER_TYPE = db
        [cron.update_checker]
        ENABLED = false
        """,
    )
    home = str(stage.folder)
    how: dict[str, Any] = {"env": {"HOME": home, "PATH": f"{Path(program).parent}:/usr/bin:/bin"}}
    account = pwd.getpwuid(os.geteuid())
    if account.pw_uid == 0:  # Gitea does not run as root, so `nobody` must be able to read the prefix.
        account = pwd.getpwnam("nobody")
        for owned in (home, settings):
            os.chown(owned, account.pw_uid, account.pw_gid)
        how |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    how["env"]["USER"] = account.pw_name
    command = [program, "--work-path", home, "--config", settings]
    add_user = ["admin", "user", "create", "--must-change-password=false", "--email", f"{USER}@example.com"]
    add_user += ["--username", USER, "--password", PASSWORD]
    with stage.serving([*command, "web"], "/api/v1/version", **how):
        subprocess.run([*command, *add_user], check=True, cwd=home, **how)
        stage.test("gitea")
        stage.test_descriptions(world := worlds.Gitea(stage.url, USER, PASSWORD))
        organisation.Organisation(stage.mirror, stage.folder, world).run()
        tutorial.follow(stage.lessons, stage.folder, world)


def datasette(stage: Stage) -> None:
    world = worlds.Datasette(stage.url, stage.folder / "shop.db")
    command = [installed("datasette"), "shop.db", "--host", "127.0.0.1", "--port", str(stage.port)]
    with stage.serving([*command, "--setting", "suggest_facets", "off"], "/shop.json"):
        stage.test_descriptions(world)


def json_server(stage: Stage) -> None:
    data = stage.write("db.json", '{"posts": [], "orders": []}')
    command = [installed("json-server", "node_modules/.bin"), data, "--quiet"]
    with stage.serving([*command, "--host", "127.0.0.1", "--port", str(stage.port)], "/orders"):
        stage.test_descriptions(worlds.JsonServer(stage.url))


def etcd(stage: Stage) -> None:
    peer = f"http://127.0.0.1:{free_port()}"
    command = [installed("etcd"), "--listen-client-urls", stage.url, "--advertise-client-urls", stage.url]
    command += ["--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer]
    with stage.serving([*command, "--initial-cluster", f"default={peer}"], "/health"):
        stage.test_descriptions(worlds.Etcd(stage.url))


def seaweedfs(stage: Stage) -> None:
    command = [installed("weed"), "server", "-s3", f"-dir={stage.folder}", "-master.telemetry=false"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", f"-s3.port={stage.port}"]
    command += [f"-{part}.localSocket={stage.folder}/{part}.socket" for part in ("filer", "s3")]
    command += [f"-{part}.port={free_port()}" for part in ("master", "volume", "filer")]
    command += [f"-{part}.port.grpc={free_port()}" for part in ("master", "volume", "filer", "s3")]
    command += ["-s3.port.iceberg=0", "-volume.preStopSeconds=0", "-volume.minFreeSpace=0"]
    command += ["-filer.saveToFilerLimit=1024"]  # Small objects then need no volume.
    anyone = '{"identities": [{"name": "anonymous", "actions": ["Admin", "Read", "Write", "List"]}]}'
    command += ["-s3.config=" + stage.write("s3.json", anyone)]
    with stage.serving(command, "/", grace=1, env={"HOME": str(stage.folder)}):
        stage.test_descriptions(worlds.Bucket(stage.url))


def oidc(stage: Stage) -> None:
    site = str(Path(__file__).resolve().with_name("oidc_server.mjs"))
    module = installed("index.js", "node_modules/oidc-provider/lib")
    with stage.serving(["node", site, module, str(stage.port)], "/.well-known/openid-configuration"):
        signing_in.SigningIn(stage.mirror, stage.folder, stage.url).run()


SERVERS = (drf, couchdb, gitea, datasette, json_server, etcd, seaweedfs, oidc)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))  # So that the server is stopped too.
    with tempfile.TemporaryDirectory(prefix="pagewalk-") as scratch:
        servers = {each.__name__: each for each in SERVERS}
        tests, mirror, *lessons = (os.path.abspath(program) for program in sys.argv[2:])
        servers[sys.argv[1]](Stage(tests, mirror, lessons, Path(scratch), free_port()))
