"""Rules for the source that no linter checks."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "navbake"


@pytest.fixture(scope="module")
def definitions():
    """Every class and function, with its file."""
    return [
        (file.relative_to(PACKAGE).as_posix(), node)
        for file in sorted(PACKAGE.rglob("*.py"))
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ClassDef | ast.FunctionDef)
    ]


def test_no_two_classes_share_a_name(definitions):
    files = defaultdict(list)
    for file, node in definitions:
        if isinstance(node, ast.ClassDef):
            files[node.name.lstrip("_")].append(file)
    assert "NavMesh" in files
    assert {name: homes for name, homes in files.items() if len(homes) > 1} == {}


def test_no_compiled_function_takes_more_than_eight_parameters(definitions):
    counts = {
        f"{file}: {node.name}": sum(isinstance(each, ast.arg) for each in ast.walk(node.args))
        for file, node in definitions
        if {"kernel", "helper"} & set(map(ast.unparse, node.decorator_list))
    }
    assert len(counts) > 100
    assert {name: count for name, count in counts.items() if count > 8} == {}
