#!/usr/bin/env python3
"""Runs the benchmarks in build/, prints the tables of docs/performance.md, and draws its chart.

Usage: scripts/benchmark.py [parse] [end-to-end] [compile-time]
"""

import json
import resource
import statistics
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CONTENDERS = ["pagewalk", "simdjson_dom", "simdjson_ondemand", "handwritten", "rapidjson", "nlohmann"]
CHARTED = ["small", "business", "large"]
OTHERS = ["pages_of_100", "one_50mb_page", "integer_keys", "million_keys"]
Times = dict[str, dict[str, float]]


def medians(program: str, repetitions: int, *flags: str) -> dict[str, dict[str, Any]]:
    command = [str(ROOT / "build/benchmarks" / program), "--benchmark_format=json", *flags]
    command += [f"--benchmark_repetitions={repetitions}", "--benchmark_enable_random_interleaving=true"]
    runs = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["benchmarks"]
    runs.sort(key=lambda run: (run["family_index"], run["per_family_instance_index"]))
    middle = [run for run in runs if repetitions == 1 or run.get("aggregate_name") == "median"]
    return {run["run_name"].split("/iterations")[0]: run for run in middle}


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
    times: Times = {}
    # A corpus at a time, in many short turns, so that its contenders meet the same load on the machine.
    for corpus in [*CHARTED, "eight_fields", *OTHERS]:
        flags = ["--benchmark_min_time=0", f"--benchmark_filter=^{corpus}/"]
        runs = medians("parse_dedupe", 11 if corpus in OTHERS else 51, *flags)
        times[corpus] = {name.split("/")[1]: 1e9 / run["items_per_second"] for name, run in runs.items()}

    def cells(row: dict[str, float]) -> list[str]:
        others = [f"{row[name] / row['pagewalk']:.2f}" if name in row else "" for name in CONTENDERS[2:]]
        return [f"{row['pagewalk']:,.0f}", f"{row['pagewalk'] / row['simdjson_dom']:.2f}", *others]

    head = ["Corpus", "pagewalk, ns a row", "pagewalk / simdjson_dom"]
    head += [f"{name} / pagewalk" for name in CONTENDERS[2:]]
    table(head, ([f"`{corpus}`", *cells(row)] for corpus, row in times.items()))
    (ROOT / "docs/parse_dedupe.svg").write_text(chart(times), encoding="utf-8")


def end_to_end() -> None:
    runs = medians("end_to_end", 1)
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


def seconds_to_compile(name: str, level: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    source = f"benchmarks/compile_time/with_{name}.cpp"
    command = ["g++", "-std=c++20", level, "-Iinclude", "-c", source, "-o", "/dev/null"]
    subprocess.run(command, check=True, cwd=ROOT)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compile_time() -> None:
    rows = []
    for level in ("-fsyntax-only", "-O0", "-O2"):
        pairs = [[seconds_to_compile(name, level) for name in ("simdjson", "pagewalk")] for _ in range(3)]
        alone, ours = (statistics.median(times) for times in zip(*pairs))
        rows.append([f"`{level}`", f"{alone:.1f} s", f"{ours:.1f} s", f"{ours / alone:.1f}"])
    table(["Flags", "simdjson alone", "pagewalk", "Ratio"], rows)


if __name__ == "__main__":
    parts = {"parse": parse, "end-to-end": end_to_end, "compile-time": compile_time}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for part in sys.argv[1:] or parts:
        parts[part]()
