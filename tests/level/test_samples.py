"""Public sample files, compared with counts, bounds and areas that other readers gave."""

import csv

import numpy as np
import pytest

import navbake as nb


def test_every_sample(shared, optional):
    optional("DracoPy")
    optional("meshopt")
    folder = shared / "data" / "formats"
    rows = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    assert rows
    assert [(row["file"], fault) for row in rows if (fault := fault_in(folder / row["file"], row))] == []


def fault_in(path, row):
    try:
        level = nb.load_level(path)
    except nb.LevelError as error:
        return None if row["triangles"] == "0" and "no triangles" in str(error) else str(error)
    a, b, c = corners = level.vertices[level.faces].transpose(1, 0, 2)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    found = [len(level.faces), *corners.min(axis=(0, 1)), *corners.max(axis=(0, 1)), area]
    keys = ["triangles", "min_x", "min_y", "min_z", "max_x", "max_y", "max_z", "area"]
    *exact, flat_area = (float(row[key]) for key in keys)
    # The listed area takes each face as flat. Triangles over a bent face have more: 2 in a million, in these files.
    return (
        None
        if found == [*(pytest.approx(value, abs=1e-6, rel=1e-7) for value in exact), pytest.approx(flat_area, rel=3e-6)]
        else found
    )
