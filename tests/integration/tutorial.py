"""Runs the programs of the README and the tutorial against a Gitea, which lists issues as GitHub does."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from described import require
from worlds import Gitea


def follow(programs: list[str], folder: Path, server: Gitea) -> None:
    repo = f"repos/{server.call('POST', 'user/repos', {'name': 'tutorial'})['full_name']}"
    url = f"{server.variables['GITEA_URL']}/{repo}"
    (folder / "token").write_text(server.variables["GITEA_TOKEN"] + "\n")

    def run(name: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        program = next(each for each in programs if Path(each).name == name)
        done = subprocess.run([program, *arguments], cwd=folder, text=True, capture_output=True, timeout=120)
        print(name, done.stdout, done.stderr)
        return done

    def titles() -> set[str]:
        with closing(sqlite3.connect(folder / "issues.db")) as db:
            return {title for title, in db.execute("SELECT json_extract(body, '$.title') FROM pagewalk_rows")}

    wanted = {f"issue {number}" for number in range(1, 71)}
    for number in range(1, 71):
        server.call("POST", f"{repo}/issues", {"title": f"issue {number}"})
    require(run("issues", url).stdout.count("issue ") == 3 and titles() == wanted, "the first load differs")
    require(run("structs", url).stdout.count(" changed 20") == 10, "the structs did not come")
    server.call("PATCH", f"{repo}/issues/5", {"title": "edited"})
    wanted ^= {"issue 5", "edited"}
    require(run("issues", url).returncode == 0 and titles() == wanted, "the edit did not come")
    server.call("DELETE", f"{repo}/issues/6")
    wanted.remove("issue 6")
    require(run("keep", url, "token").stdout == "1 removed, 69 kept\n" and titles() == wanted, "it was kept")
    require(run("issues", url + "-mistyped").returncode == 1, "a 404 is no failure")
