"""Run the groups and print one Markdown table."""

import argparse
import compileall
import os
import pkgutil
import sys
import tempfile
import time
from importlib import import_module
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from benchmarks import groups
from benchmarks.harness import Bench, Row, device_name

_COLUMNS = ("Measure", "Case", "hexterra", "Against", "Its figure", "Ratio", "Triangles")
_ON_REQUEST = ("huge", "steadiness", "triangles")  # These take long, and two of them time nothing.


def _cells(row: Row) -> list[str]:
    ours, theirs = (
        f"{n:,.{0 if n >= 100 else 1 if n >= 10 else 2}f} {row.unit}".strip() for n in row.figures
    )
    triangles = " against ".join(f"{count:,}" for count in row.triangles)
    return [row.measure, row.case, ours, row.against, theirs, f"{row.ratio:.2f}×", triangles]


def _report(bench: Bench, device: str, rows: list[Row]) -> str:
    lines = [
        f"{device}; {os.cpu_count()} cores.",
        f"PyVista {version('pyvista')}; pictures of {bench.size[0]} × {bench.size[1]}.",
        "A ratio is the other's figure over hexterra's: above 1, hexterra needs less.",
    ]
    if not bench.data.is_dir():
        lines.append("HEXTERRA_TEST_DATA names no folder, so generated inputs stand in for the real files.")
    table = [list(_COLUMNS), *map(_cells, rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    return "\n".join([*lines, "", *(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in table), ""])


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(groups.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    listed = f"{', '.join(names)}; by default all but {', '.join(_ON_REQUEST)}"
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=listed)
    parser.add_argument("--small", action="store_true", help="tiny sizes, only to see that it runs")
    parser.add_argument("--out", type=Path, default=Path("out/bench"), help="for table.md and the pictures")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(names):
        parser.error(f"no group is called {min(unknown)}; choose from {', '.join(names)}")

    options.out.mkdir(parents=True, exist_ok=True)
    rows: list[Row] = []
    # As pip did for the peers: with PYTHONDONTWRITEBYTECODE, an editable install compiles at every start.
    compileall.compile_dir(str(files("hexterra")), quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.out.absolute(), options.small)
        device = bench.run(device_name)
        for name in options.groups or [name for name in names if name not in _ON_REQUEST]:
            started = time.perf_counter()
            for row in import_module(f"{groups.__name__}.{name}").rows(bench):
                rows.append(row)
                print(", ".join(filter(None, _cells(row))), file=sys.stderr)
            print(f"The group {name} took {time.perf_counter() - started:.0f} s.", file=sys.stderr)
            (options.out / "table.md").write_text(_report(bench, device, rows), encoding="utf-8")
    print(f"\n{_report(bench, device, rows)}", end="")


if __name__ == "__main__":
    main()
