"""What holds for every command."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import navbake as nb

CHECKOUT = Path(__file__).parents[2]
COMMANDS = ["bake", "grid", "path", "closest", "stats", "check", "diff", "explain", "export", "view", "warmup"]


@pytest.mark.parametrize("program", [["-m", "navbake"], [CHECKOUT / "cli.py"]], ids=["module", "launcher"])
def test_each_way_in_is_the_same_program(program):
    version = subprocess.run([sys.executable, *program, "--version"], capture_output=True, text=True)
    assert (version.returncode, version.stdout) == (0, f"navbake {nb.__version__}\n")
    wrong = subprocess.run([sys.executable, *program, "bak"], capture_output=True, text=True)
    assert (wrong.returncode, wrong.stdout, len(wrong.stderr.splitlines())) == (2, "", 1)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_names_every_flag(navbake, command):
    manual, done = (CHECKOUT / "docs" / "command-line.md").read_text(), navbake(command, "--help")
    assert done.status == 0
    assert f"navbake {command}" in manual
    flags = set(re.findall(r"--[a-z-]+[a-z]\b(?!-)", done.out))
    pages = "\n".join(page.read_text() for page in (CHECKOUT / "docs").glob("*.md"))
    assert {"--json"} <= flags <= set(re.findall(r"--[a-z-]+", pages))


def test_no_command_points_to_help(navbake):
    assert "navbake --help" in navbake().refusal


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("explain a.obj --at 2,0,2 --tile-cache t", "--tile-cache t. See 'navbake explain --help'"),
        ("stats a.nav b.nav", "b.nav. See 'navbake stats --help'"),
        ("--quiet stats a.nav", "--quiet. See 'navbake --help'"),
    ],
)
def test_an_unknown_word_points_to_the_help_of_its_command(navbake, line, expected):
    assert expected in navbake(*line.split()).refusal


@pytest.mark.parametrize("text", ["1", "1,2,3,4", "a,b,c", "-3,0,b", "nan,0,0", "-inf,0,0", "1e999,0,0", "1;2;3", ""])
def test_bad_point(navbake, text):
    assert f"{text!r} is not a point" in navbake("closest", "any.nav", "--to", text).refusal


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("[bold]a[red].obj", "[bold]a[red].obj"),
        (":smile: 100%s {0}.obj", ":smile: 100%s {0}.obj"),
        ("a\x1b[2J.obj", r"a\x1b[2J.obj"),
        ("caf\udce9.obj", r"caf\udce9.obj"),
    ],
    ids=["markup", "formats", "escape", "undecodable"],
)
def test_names_are_shown_as_text(navbake, name, shown):
    assert shown in navbake("bake", name).refusal


def test_bug_is_not_taken_for_bad_input_or_a_partial_path(navbake, monkeypatch):
    monkeypatch.setattr("navbake.commands.stats.run", lambda options: 1 // 0)
    done = navbake("stats", "any.nav")
    assert (done.status, len(done.err.splitlines())) == (70, 1)
    assert "ZeroDivisionError" in done.err


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is an EINVAL there")
def test_reader_that_left_early_causes_no_traceback(corner, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        command = [sys.executable, "-m", "navbake", "stats", tmp_path / corner]
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 141
    assert "Error" not in done.stderr


@pytest.mark.parametrize("words", [("bake", "-o", "o.nav"), ("explain", "--at", "2,0,2")], ids=lambda words: words[0])
def test_what_is_no_level_is_not_sent_to_be_exported(navbake, corner, tmp_path, words):
    (tmp_path / "a.csv").write_text("1,1\n")
    assert "Give the level that it was baked from" in navbake(*words, corner).refusal
    assert "'navbake grid'" in navbake(*words, "a.csv").refusal
