"""Cross-checks a GPU, and times each of its stages beside the CPU and PyTorch, in about three minutes."""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import ROOT, Casebound, synthetic

ABALONE = ROOT / "data/abalone.csv"
POPULATION = 128
QUERIES = 10_000
MARKED_TABLES = re.compile(r"(?<=<!-- card -->\n).*(?=<!-- end of card -->)", re.DOTALL)


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def header(*names: str) -> str:
    return "\n".join(["", row(*names), row(*["---"] * len(names))])


class Card:
    def __init__(self, casebound: Casebound, folder: Path, sizes: list[int]) -> None:
        self.casebound, self.folder, self.sizes = casebound, folder, sizes

    def cases(self, count: int, attributes: int = 8) -> Path:
        path = self.folder / f"{count}-{attributes}.csv"
        if not path.exists():
            synthetic(count, attributes).to_csv(path, index=False)
        return path

    def rates(self, data: Path, sizes: list[int], *options: object) -> dict[tuple[str, int], float]:
        """By backend and cases. `speed` cross-checks first, and leaves out a size that would take too long."""
        listed = ",".join(map(str, sizes))
        timed = ("--backend", "gpu", "--cases", listed, "--seconds", 2 * len(sizes), "--json")
        found = json.loads(self.casebound("speed", data, *timed, *options).output)["throughput"]
        return {(each["backend"], each["cases"]): each["median"] for each in found}

    def crosscheck(self) -> Iterator[str]:
        """A difference ends the run."""
        for bins in (15, 256):
            output = self.casebound("crosscheck", ABALONE, "--backend", "gpu", "--bins", bins, "--json").output
        yield f"Every integer equals the CPU's on {json.loads(output)['comparisons'][0]['backends'][-1]}."

    def stages(self) -> Iterator[str]:
        yield header("10⁹ pairs a second: GPU / CPU", *(f"{size:,} cases" for size in self.sizes))
        generations = ("--population", POPULATION, "--error")
        queries = ("--population", QUERIES, "--work")
        jobs = [(f"`{error}`", 8, (*generations, error)) for error in ("pci-loo", "pii", "ss2p", "str")]
        jobs += [(f"`pci-loo`, {count} attributes", count, (*generations, "pci-loo")) for count in (4, 20)]
        jobs += [("nearest cases", 8, (*queries, "nearest")), ("credible sets", 8, (*queries, "sets"))]
        for name, attributes, options in jobs:
            rates = self.rates(self.cases(self.sizes[-1], attributes), self.sizes, *options)
            shown = {key: f"{rate / 1e9:,.0f}" if rate >= 1e10 else f"{rate / 1e9:.2g}" for key, rate in rates.items()}
            yield row(name, *(" / ".join(shown.get((on, size), "–") for on in ("gpu", "cpu")) for size in self.sizes))

    def trainings(self) -> Iterator[str]:
        yield header("`train`, seconds for the whole process", "`gpu`", "`cpu`", "`auto`")
        large = self.cases(self.sizes[-1])
        jobs = [
            ("abalone, `--method ccbi`", ABALONE, "--method ccbi"),
            (f"{self.sizes[-1]:,} cases, `--method ccbi --generations 100`", large, "--method ccbi --generations 100"),
            (f"{self.sizes[-1]:,} cases, the default", large, ""),
        ]
        for name, data, options in jobs:
            models = {backend: self.folder / f"{backend}.json" for backend in ("gpu", "cpu", "auto")}
            runs = [
                self.casebound("train", data, "--backend", backend, "-o", model, *options.split())
                for backend, model in models.items()
            ]
            if len({model.read_bytes() for model in models.values()}) != 1:
                raise SystemExit(f"the backends trained different models: {name}")
            yield row(name, *(f"{run.wall_seconds:.1f}" for run in runs))

    def torch(self) -> Iterator[str]:
        import torch_pci

        yield header("`pci-loo`, 10⁹ pairs a second", "casebound", "PyTorch", "ratio")
        device = "cuda" if torch_pci.has_gpu() else "cpu"
        for size in self.sizes[:2]:
            ours = self.rates(self.cases(size), [size], "--population", POPULATION)["gpu", size]
            theirs = torch_pci.rate(self.casebound, self.folder, size, POPULATION, device)
            yield row(f"{size:,} cases, `{device}`", f"{ours / 1e9:.3g}", f"{theirs / 1e9:.3g}", f"{ours / theirs:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/casebound")
    parser.add_argument("--cases", type=int, nargs="+", default=[4000, 16_000, 30_000], help="rising")
    parser.add_argument("--parts", nargs="+", default=["crosscheck", "stages", "trainings", "torch"])
    parser.add_argument("--write", action="store_true", help="replace the tables in docs/gpu.md")
    arguments = parser.parse_args()

    text = ""
    with tempfile.TemporaryDirectory() as folder:
        card = Card(Casebound(arguments.binary.resolve()), Path(folder), arguments.cases)
        for part in arguments.parts:
            for line in getattr(card, part)():
                print(line, flush=True)
                text += line + "\n"
    if arguments.write:
        page = ROOT / "docs/gpu.md"
        page.write_text(MARKED_TABLES.sub(lambda _: text, page.read_text()))


if __name__ == "__main__":
    main()
