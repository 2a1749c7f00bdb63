"""Run the groups and print one Markdown table."""

import argparse
import os
import pkgutil
import sys
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks import groups
from benchmarks.harness import Bench, Row, device_name

_COLUMNS = ("Measure", "Case", "hexterra", "Against", "Its figure", "Ratio", "Triangles")


def _cells(row: Row) -> list[str]:
    ours, theirs = (
        f"{n:,.{0 if n >= 100 else 1 if n >= 10 else 2}f} {row.unit}".strip() for n in row.figures
    )
    triangles = " against ".join(f"{count:,}" for count in row.triangles)
    return [row.measure, row.case, ours, row.against, theirs, f"{row.ratio:.2f}×", triangles]


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(groups.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(names)}; by default all")
    parser.add_argument("--small", action="store_true", help="tiny sizes, only to see that it runs")
    parser.add_argument("--pictures", type=Path, default=Path("out/bench"), help="where pictures are kept")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(names):
        parser.error(f"no group is called {min(unknown)}; choose from {', '.join(names)}")

    options.pictures.mkdir(parents=True, exist_ok=True)
    table = [list(_COLUMNS)]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.pictures, options.small)
        device = bench.run(device_name)
        for name in options.groups or names:
            for row in import_module(f"{groups.__name__}.{name}").rows(bench):
                table.append(_cells(row))
                print(", ".join(filter(None, table[-1])), file=sys.stderr)

    print(f"\n{device}; {os.cpu_count()} cores.")
    print(f"PyVista {version('pyvista')}; pictures of {bench.size[0]} × {bench.size[1]}.")
    print("A ratio is the other's figure over hexterra's: above 1, hexterra needs less.")
    if not bench.data.is_dir():
        print("HEXTERRA_TEST_DATA names no folder, so generated terrain stands in for the real files.")
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    print("", *(f"| {' | '.join(map(str.ljust, cells, widths))} |" for cells in table), sep="\n")


if __name__ == "__main__":
    main()
