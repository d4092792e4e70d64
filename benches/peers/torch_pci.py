"""`pci-loo` of a population in PyTorch, by the same two O(M²) passes and the same tables of levels."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from common import Casebound

ONE, BINS, LEVELS, ATTRIBUTES = 2**15, 15, 32, 8
CELLS_AT_ONCE = 2**27
FAR = 2**30


def has_gpu() -> bool:
    return bool(torch.cuda.is_available())


def similarities(tables: torch.Tensor, codes: torch.Tensor) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Bands of rows, each with its similarities as (individual, row, case)."""
    cases = codes.shape[1]
    for rows in torch.arange(cases, device=codes.device).split(max(1, CELLS_AT_ONCE // (len(tables) * cases))):
        losses = [tables[:, attribute, column[rows]][:, :, column] for attribute, column in enumerate(codes)]
        yield rows, ONE - torch.stack(losses).sum(0, dtype=torch.int32)


def binned(similarity: torch.Tensor) -> torch.Tensor:
    return (similarity * BINS // ONE).clamp(max=BINS - 1).flatten(1).long()


def pci_loo(tables: torch.Tensor, codes: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """`tables` is (individual, attribute, level, level) of losses, and `labels` rises."""
    population, cases = len(tables), len(labels)
    radii = torch.zeros((population, BINS), dtype=torch.int32, device=labels.device)
    for rows, similarity in similarities(tables, codes):
        distances = (labels[rows, None] - labels).abs().flatten().expand(population, -1)
        radii.scatter_reduce_(1, binned(similarity), distances, "amax")

    total = torch.zeros(population, dtype=torch.int64, device=labels.device)
    for rows, similarity in similarities(tables, codes):
        radius = radii.gather(1, binned(similarity)).view(similarity.shape)
        own = rows[:, None] == torch.arange(cases, device=labels.device)
        lows, highs = (labels - radius).masked_fill(own, -FAR), (labels + radius).masked_fill(own, FAR)
        lower, upper = lows.amax(2), highs.amin(2)

        label, twice = labels[rows, None], labels[rows, None] + labels
        at_most = torch.searchsorted(2 * labels, twice, right=True)
        at_least = cases - torch.searchsorted(2 * labels, twice)
        on_own_side = torch.where(labels > label, at_most, torch.where(labels < label, at_least, cases))
        prefix = torch.nn.functional.pad((on_own_side - 1).masked_fill(own, 0).cumsum(1), (1, 0))
        first, end = torch.searchsorted(labels, lower), torch.searchsorted(labels, upper, right=True)
        total += (prefix.gather(1, end.T) - prefix.gather(1, first.T)).sum(0)

        for bound, attains in [(lower, lows == lower[..., None]), (upper, (highs == upper[..., None]) & (radius > 0))]:
            at_bound = torch.searchsorted(labels, bound, right=True) - torch.searchsorted(labels, bound)
            total -= ((at_bound - (bound == labels[rows]).long()) * attains.sum(2)).sum(1)
    return total


def problem(cases: int, population: int, span: int, device: str) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    torch.manual_seed(0)
    codes = torch.randint(LEVELS, (ATTRIBUTES, cases))
    labels, order = ((codes[0] + codes[1] + 8 * torch.rand(cases)) * span / 70).int().sort()
    apart = (torch.arange(LEVELS)[:, None] - torch.arange(LEVELS)).abs() / LEVELS
    weights = torch.rand(population, ATTRIBUTES, 1, 1)
    tables = (ONE * apart * weights / weights.sum(1, keepdim=True)).short()
    return tables.to(device), codes[:, order].to(device), labels.to(device)


def check(casebound: Casebound, folder: Path, device: str) -> None:
    """A peer that computed something else would prove nothing."""
    tables, codes, labels = problem(300, 1, 40, device)
    matrix = torch.cat([similarity[0] for _, similarity in similarities(tables, codes)])
    np.save(folder / "matrix.npy", matrix.cpu().numpy() / ONE)
    (folder / "labels.csv").write_text("a,label\n" + "".join(f"0,{label}\n" for label in labels.tolist()))
    ours = json.loads(casebound("score", folder / "labels.csv", "--matrix", folder / "matrix.npy", "--json").output)
    theirs = pci_loo(tables, codes, labels).item()
    if theirs != ours["pci-loo"]:
        raise AssertionError(f"PyTorch gives {theirs}, and casebound {ours['pci-loo']}")


def rate(casebound: Casebound, folder: Path, cases: int, population: int, device: str) -> float:
    check(casebound, folder, device)
    inputs, seconds = problem(cases, population, 10**7, device), []
    for _ in range(3):
        start = time.perf_counter()
        pci_loo(*inputs).cpu()
        seconds.append(time.perf_counter() - start)
    return population * cases**2 / min(seconds)
