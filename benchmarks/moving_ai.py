"""Reads the maps and scenarios of the Moving AI benchmarks, apart from navbake's own importer."""

from pathlib import Path

import numpy as np


def read_map(path: Path) -> np.ndarray:
    return np.isin([list(row) for row in path.read_text().split()[7:]], list(".GS"))


def read_scenarios(path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Starts and goals as (column, row), and the optimal lengths."""
    rows = np.loadtxt(path, skiprows=1, usecols=range(4, 9), ndmin=2)
    return rows[:, :2], rows[:, 2:4], rows[:, 4]
