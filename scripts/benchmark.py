#!/usr/bin/env python3
"""Builds and runs the benchmarks, prints the tables of docs/performance.md, and draws its chart.

Usage: scripts/benchmark.py [parse] [cursors] [own-structs] [concurrency] [stores] [end-to-end] [compile-time]
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CONTENDERS = ["pagewalk", "simdjson_dom", "simdjson_ondemand", "handwritten", "rapidjson", "nlohmann"]
CHARTED = ["small", "business", "large"]
OTHERS = ["pages_of_100", "one_50mb_page", "integer_keys", "million_keys"]
Times = dict[str, dict[str, float]]


def built(target: str) -> Path:
    """The optimised program, from build-release/."""
    subprocess.run(["scripts/configure", "release"], check=True, cwd=ROOT, stdout=sys.stderr)
    subprocess.run(["ninja", "-C", ROOT / "build-release", target], check=True, stdout=sys.stderr)
    return ROOT / "build-release" / target


def fastest(program: Path, repetitions: int, *flags: str) -> dict[str, dict[str, Any]]:
    """Each case's best run. The cases take turns, so that they meet the same load on the machine."""
    command = [str(program), "--benchmark_format=json", "--benchmark_enable_random_interleaving=true", *flags]
    command.append(f"--benchmark_repetitions={repetitions}")
    runs = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["benchmarks"]
    runs.sort(key=lambda run: -run["cpu_time"])
    return {run["run_name"].split("/iterations")[0]: run for run in runs if run["run_type"] == "iteration"}


def nanoseconds_a_row(program: Path, corpus: str, repetitions: int) -> dict[str, float]:
    runs = fastest(program, repetitions, "--benchmark_min_time=0", f"--benchmark_filter=^{corpus}/")
    return {name.split("/")[1]: 1e9 / run["items_per_second"] for name, run in runs.items()}


def table(head: list[str], rows: Iterable[list[str]]) -> None:
    for row in [head, ["---"] * len(head), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def chart(times: Times) -> str:
    """A bar for each contender's speed, against the fastest on the same corpus."""
    parts = []
    y = 44
    for corpus in CHARTED:
        parts.append(f'<text x="10" y="{y + 12}" font-weight="bold">{corpus}</text>')
        for name, time in sorted(times[corpus].items(), key=lambda item: item[1]):
            width = 380 * min(times[corpus].values()) / time
            colour = "#1f6feb" if name == "pagewalk" else "#d0d7de" if "simdjson" in name else "#8c959f"
            parts.append(f'<text x="215" y="{y + 12}" text-anchor="end">{name}</text>')
            parts.append(f'<rect x="222" y="{y}" width="{width:.0f}" height="15" fill="{colour}"/>')
            parts.append(f'<text x="{228 + width:.0f}" y="{y + 12}">{time:,.0f} ns a row</text>')
            y += 19
        y += 14
    title = "Rows a second; longer is faster. The light bars only parse, and do not dedupe."
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{y}" font-family="sans-serif">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<g font-size="13"><text x="10" y="22">{title}</text>',
        *parts,
        "</g></svg>\n",
    ])


def parse() -> None:
    program = built("benchmarks/parse_dedupe")
    times = {corpus: nanoseconds_a_row(program, corpus, 11 if corpus in OTHERS else 25)
             for corpus in [*CHARTED, "eight_fields", *OTHERS]}

    def cells(row: dict[str, float]) -> list[str]:
        others = [f"{row[name] / row['pagewalk']:.2f}" if name in row else "" for name in CONTENDERS[2:]]
        return [f"{row['pagewalk']:,.0f}", f"{row['pagewalk'] / row['simdjson_dom']:.2f}", *others]

    head = ["Corpus", "pagewalk, ns a row", "pagewalk / simdjson_dom"]
    head += [f"{name} / pagewalk" for name in CONTENDERS[2:]]
    table(head, ([f"`{corpus}`", *cells(row)] for corpus, row in times.items()))
    (ROOT / "docs/parse_dedupe.svg").write_text(chart(times), encoding="utf-8")


def cursors() -> None:
    program = built("benchmarks/parse_dedupe")
    names = ["by_token", "by_offset", "by_page"]
    rows = []
    for corpus in ("small", "business", "irregular", "large", "pretty", "reordered", "escaped"):
        times = nanoseconds_a_row(program, f"{corpus}_list", 25)
        dom = times["simdjson_dom"]
        rows.append([f"`{corpus}`", f"{dom:,.0f}", *(f"{times[name] / dom:.2f}" for name in names)])
    table(["Rows", "simdjson_dom, ns a row", *(f"`{name}`" for name in names)], rows)


def own_structs() -> None:
    times = nanoseconds_a_row(built("benchmarks/own_structs"), "own_structs", 51)
    rows = ([f"`{name}`", f"{time:.1f}", f"{time / times['by_hand']:.2f}"] for name, time in times.items())
    table(["Loop", "ns a row", "Ratio"], sorted(rows))


def concurrency() -> None:
    subprocess.run([built("benchmarks/concurrency")], check=True, env={**os.environ, "no_proxy": "127.0.0.1"})


def stores() -> None:
    """Each fails if a ratio misses its bound, which is no reason to leave out the other."""
    sqlite, postgres = (built(f"benchmarks/stores/{name}_benchmark") for name in ("sqlite", "postgres"))
    results = [subprocess.run([sqlite], cwd=sqlite.parent),
               subprocess.run([ROOT / "scripts/with-postgres", postgres], cwd=postgres.parent)]
    for result in results:
        result.check_returncode()


def end_to_end() -> None:
    built("tools/mirror/pagewalk-mirror")
    runs = fastest(built("benchmarks/end_to_end"), 1)
    plain, ahead = (runs[f"walk/{name}"]["real_time"] for name in ("plain", "prefetch"))
    print(f"prefetch: {plain:.0f} ms / {ahead:.0f} ms = {plain / ahead:.2f}\n")

    def cells(case: str) -> list[str]:
        few, many = (runs[f"mirror/{case}/{rows}"] for rows in (100_000, 1_000_000))
        short, long = few["real_time"] / 1000, many["real_time"] / 1000
        less, more = few["peak_mb"], many["peak_mb"]
        times = [f"{short:.1f} s", f"{long:.1f} s", f"{long / short:.1f}"]
        return [*times, f"{less:.1f} MB", f"{more:.1f} MB", f"{more / less:.2f}"]

    head = ["Case", "100,000 rows", "1M rows", "Ratio", "Memory at 100,000", "At 1M", "Ratio"]
    cases = ("spread", "inside_margin", "one_version", "reconcile")
    table(head, ([f"`{case}`", *cells(case)] for case in cases))


def seconds_to_compile(name: str, *flags: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    source = f"benchmarks/compile_time/with_{name}.cpp"
    command = ["g++", "-std=c++20", *flags, "-Iinclude", "-c", source, "-o", "/dev/null"]
    subprocess.run(command, check=True, cwd=ROOT)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def stripped_kilobytes(name: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / name
        source = f"benchmarks/compile_time/with_{name}.cpp"
        command = ["g++", "-std=c++20", "-O2", "-s", "-Iinclude", source, "-o", str(program)]
        subprocess.run(command, check=True, cwd=ROOT)
        return program.stat().st_size / 1000


def compile_time() -> None:
    files = {"simdjson alone": ["simdjson"],
             "Your own structs, headers alone": ["own_structs"],
             "A walk and `sync` over HTTP, headers alone": ["pagewalk"],
             "The same in the compiled mode": ["pagewalk", "-DPAGEWALK_SEPARATE_COMPILATION"]}
    rows = [[name] for name in files]
    for level in ("-O0", "-O2"):
        rounds = [[seconds_to_compile(*file, level) for file in files.values()] for _ in range(3)]
        best = [min(times) for times in zip(*rounds)]
        for row, time in zip(rows, best):
            row += [f"{time:.1f} s", f"{time / best[0]:.2f}"]
    table(["File", "`-O0`", "Ratio", "`-O2`", "Ratio"], rows)
    print(f"The program of your own structs is {stripped_kilobytes('own_structs'):.0f} KB, stripped.")


if __name__ == "__main__":
    parts = {"parse": parse, "cursors": cursors, "own-structs": own_structs, "concurrency": concurrency,
             "stores": stores, "end-to-end": end_to_end, "compile-time": compile_time}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for part in sys.argv[1:] or parts:
        parts[part]()
