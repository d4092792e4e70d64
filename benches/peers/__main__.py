"""Runs casebound and its peers side by side: `python benches/peers speed|intervals --help`."""

import argparse
from pathlib import Path

import intervals
import speed
from common import ROOT, Casebound


def main() -> None:
    parser = argparse.ArgumentParser(prog="python benches/peers", description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/casebound")
    commands = parser.add_subparsers(dest="command", required=True)

    timing = commands.add_parser("speed", help="against SciPy and the literal loops")
    timing.add_argument("--parts", default=",".join(speed.PARTS), help="default: %(default)s")
    timing.add_argument("--plot", type=Path, help="save the plot of time against cases here")
    timing.add_argument("--large", type=Path, help="a CSV of tens of thousands of cases, for time and memory")

    quality = commands.add_parser("intervals", help="against MAPIE and quantile-forest")
    quality.add_argument("--more-data", type=Path, help="a folder with the sets that are not shipped")
    quality.add_argument("--repeats", type=int, default=12, help="for the small sets; the others get a quarter")
    quality.add_argument("--seed", type=int, default=2000)

    arguments = parser.parse_args()
    casebound = Casebound(arguments.binary.resolve())
    if arguments.command == "speed":
        speed.run(casebound, arguments.parts.split(","), arguments.plot, arguments.large)
    else:
        intervals.run(casebound, arguments.more_data, arguments.repeats, arguments.seed)


if __name__ == "__main__":
    main()
