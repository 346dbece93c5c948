import random
import re

import numpy as np
import pytest

import navbake as nb
from fixtures.demo import DEMO_FILE
from navbake.level.obj import tokenize
from navbake.level.size_limits import LIMITS
from navbake.support import text_files

VERTICES = "v 0 0 0\nv 0 0 1\nv 1 0 0\n"
TRIANGLE = VERTICES + "f 1 2 3\n"
ENCODINGS = ["utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
SAVES = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "CRLF twice": lambda text: text.replace("\n", "\r\r\n"),
    "no last line end": str.rstrip,
    "DOS end mark": lambda text: text + "\x1a",
    "tabs": lambda text: text.replace(" ", "\t"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "indented": lambda text: " " + text.replace("\n", " \n\n\t "),
    "comments": lambda text: text.replace("\n", " # C:\\levels\\\n"),
    "continued": lambda text: text.replace(" ", " \\\r\n"),
    "decimal commas": lambda text: text.replace(".", ","),
    "joined files": lambda text: text.replace("\nv ", "\n\ufeffv "),
    **{name: lambda text, name=name: f"# caf\xe9\r\n{text}".encode(name) for name in ENCODINGS},
}


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)
def test_any_way_of_saving_gives_the_same_level(load, save):
    level, plain = load("a.obj", save(DEMO_FILE.read_text())), nb.load_level(DEMO_FILE)
    assert np.array_equal(level.vertices[level.faces], plain.vertices[plain.faces])
    assert list(map(level.label, range(len(level.faces)))) == list(map(plain.label, range(len(plain.faces))))


def random_file(seed):
    """Lines in every style, with the triangles and names that they stand for."""
    rng, lines, points, triangles, names = random.Random(seed), [], [], [], []
    node = material = ""
    for _ in range(300):
        kind = rng.choice("vvvfffom-") if len(points) >= 3 else "v"
        if kind == "v":
            styles = ["{:.17g}", "{:+.3e}", "{:.0f}.", "{:.6f}"]
            words = [rng.choice(styles).format(rng.uniform(-99, 99)) for _ in range(rng.choice([3, 4, 6]))]
            points.append([float(word) for word in words[:3]])
            words.insert(0, "v")
        elif kind == "f":
            corners = rng.sample(range(len(points)), 3)
            styles = ["{}", "{}/7", "{}//7", "{}/-7/7"]
            words = ["f", *(rng.choice(styles).format(rng.choice([at + 1, at - len(points)])) for at in corners)]
            triangles.append([points[at] for at in corners])
            names.append((node, material))
        elif kind == "o":
            words = ["o", node := f"node{rng.randrange(5)}"]
        elif kind == "m":
            words = ["usemtl", material := f"material{rng.randrange(5)}"]
        else:
            words = rng.choice(["vt 0 1", "vn 0 1 0", "s off", "l 1 2", "", "#v 1 2 3"]).split()
        gap = rng.choice([" ", "\t", "   "] + [" \\\n"] * (kind in "vf"))
        lines.append(rng.choice(["", "  "]) + gap.join(words) + rng.choice(["", " ", " # f 1 2 3"]))
    return "\n".join(lines) + "\n", triangles, names


@pytest.mark.parametrize("seed", range(12))
def test_random_files_in_blocks_of_any_size(load, refusal, monkeypatch, seed):
    monkeypatch.setattr(tokenize, "BLOCK_BYTES", [1, 50, 700, 1 << 18][seed % 4])
    text, triangles, names = random_file(seed)
    level = load("a.obj", text)
    assert level.vertices[level.faces].tolist() == triangles
    assert [(label.node, label.material) for label in map(level.label, range(len(names)))] == names
    assert refusal("a.obj", text + "f 1 2 0\n").startswith(f"line {text.count(chr(10)) + 1},")


def test_a_face_may_come_before_its_vertices(load):
    assert load("a.obj", "f 3 2 1\n" + VERTICES).faces.tolist() == [[2, 1, 0]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_names_as_exporters_write_them(load, encoding):
    names = "o T\xfcr 2\ng left door\nusemtl Material #25\nmtllib C:\\maps\\\n"
    level = load("a.obj", f"{names}{TRIANGLE}o dir\\\n{TRIANGLE}".encode(encoding))
    assert level.label(0) == ("T\xfcr 2", "left door", "Material #25", ("left", "door"))
    assert level.label(1) == ("dir\\", "", "Material #25", ())


def test_unknown_statement_is_skipped_with_one_warning(load):
    with pytest.warns(nb.NavbakeWarning, match="a.obj: line 2: skipped the unknown statement 'Kd'") as caught:
        assert len(load("a.obj", "\nKd 1 1 1\nKs 0 0 0\n" + TRIANGLE).faces) == 1
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("tail", "words"),
    [
        ("f 1 2 0\n", "'0' is not a vertex index"),
        ("f 1 2 3.5\n", "'3.5' is not a vertex index"),
        ("f 1 2 /3\n", "'/3' is not a vertex index"),
        ("f 1 2 4\n", "4 is out of range; the file has 3"),
        ("f 1 2 -4\n", "-4 is out of range"),
        (f"f 1 2 {2**32 + 3}\n", "out of range"),
        (f"f 1 2 {2**64 + 3}\n", "not a vertex index"),
        ("f 1 2", "cut off"),
        ("f 1/1/1 2/2/2 3/3", "cut off"),
        ("f 1 2 3 \\\n", "not a vertex index"),
        ("v 1 2", "cut off"),
        ("v 1 2 3.", "cut off"),
        ("v 1 nan 3\n", "NaN"),
        ("v 1 1e999 3\n", "infinite"),
        ("v 1 2 -1.#IND\n", "'-1.#IND' is not a number"),
        ("v 1 2 1_0\n", "'1_0' is not a number"),
        ("v 1 2 \u22123\n", "not a number"),
        ("v 1 2 3 v 4 5 6\n", "'v' is not a number"),
        ("v 1,2,3\n", "Commas"),
        ("v 1, 2, 3\n", "ambiguous"),
        ("v 1,500 2,250 3\n", "ambiguous"),
        ("v 1,5 2.5 3\n", "ambiguous"),
        ("v 1.234,5 2 3\n", "no commas"),
        ("V 1 2 3\n", "not an OBJ statement"),
        ("v1 2 3\n", "not an OBJ statement"),
        ("4 5 6\n", "not an OBJ statement"),
        ("<<<<<<< HEAD\n", "not an OBJ statement"),
        ("surf 0 1 0 1 1 2 3\n", "free-form"),
        ("\0" * 9, "zero bytes"),
    ],
)
def test_bad_line_is_named(refusal, tail, words):
    assert re.match(f"line 5\\b.*{re.escape(words)}", refusal("a.obj", TRIANGLE + tail))


def test_cut_that_leaves_a_valid_face_gives_a_warning(load):
    with pytest.warns(nb.NavbakeWarning, match="may be cut off"):
        load("a.obj", (VERTICES * 4 + "f 1 2 3\nf 10 11 12\n")[:-2])


@pytest.mark.parametrize(("encoding", "named"), [("utf-16", "UTF-16-LE"), ("utf-32-be", "UTF-32-BE")])
def test_cut_off_wide_text(refusal, encoding, named):
    assert f"its {named} text is cut off" in refusal("a.obj", TRIANGLE.encode(encoding)[:-1])


def test_a_zeroed_start_is_not_taken_for_utf32(refusal):
    assert refusal("a.obj", bytes(512) + TRIANGLE.encode()).startswith("line 1 holds zero bytes")


def test_names_of_one_file_may_differ_in_encoding(load):
    level = load("a.obj", f"o T\xfcr\n{TRIANGLE}".encode() + f"o Caf\xe9\n{TRIANGLE}".encode("cp1252"))
    assert (level.label(0).node, level.label(1).node) == ("T\xfcr", "Caf\xe9")


def test_file_size_limit(refusal, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_FILE_BYTES", 20)
    assert "32 bytes in one file is past the limit of 20" in refusal("a.obj", TRIANGLE)


@pytest.mark.parametrize(
    ("what", "tail"),
    [
        ("triangles", "f 1 2 3 1 2 3\n"),
        ("bytes in one line", "#" * 99),
        ("bytes in one line", "f 1 2 3" + " \\\n" * 99),
        ("corners in one concave face", "v .2 0 .2\nv 0 0 .5\nf 2 4 3 1 5\n"),
    ],
)
def test_limits(refusal, monkeypatch, what, tail):
    monkeypatch.setattr(tokenize, "BLOCK_BYTES", 30)
    monkeypatch.setitem(LIMITS, what, 20 if "bytes" in what else 4)
    assert f"{what} is past the limit" in refusal("a.obj", TRIANGLE + tail)


def test_a_lost_line_end_does_not_lengthen_a_face(refusal):
    message = refusal("a.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1/1 2/1 3/1v 1 2 3\n")
    assert message.startswith("line 4")
    assert "line end" in message
