"""Splits OBJ text into blocks of statements, and those into words."""

import re
from collections.abc import Iterator

import numpy as np

from navbake.errors import LevelError
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Flags, Longs
from navbake.support.text_files import quoted

BLOCK_BYTES = 1 << 18

_JOINT = b"\v"
"""Stands for the line end after a backslash: a space to the parser, and a line when lines are counted."""
_COMMENT = re.compile(rb"#(?!(?<=1\.#)(?:IN[DF]|[QS]NAN))[^\n]*")  # Visual C writes NaN as -1.#IND.
_COMMENT_AFTER_NAME = re.compile(rb"(?<=\s)#(?:\s.*|$)")
_CONTINUATION = re.compile(rb"\\[ \t]*\n")
_NAMING = re.compile(rb"[ \t]*(?:o|g|usemtl|mtllib)[ \t]")


class Block:
    """Whole statements. A statement is a line that is not blank; its first word is its keyword."""

    def __init__(self, text: bytes, first_line: int) -> None:
        self.text = text
        self.data = np.frombuffer(text, np.uint8)
        self.is_space: Flags = (self.data == ord(" ")) | (self.data - np.uint8(ord("\t")) <= 4)
        is_start = ~self.is_space
        is_start[1:] &= self.is_space[:-1]
        self.word_starts: Longs = np.flatnonzero(is_start)
        line_ends = np.flatnonzero(self.data == ord("\n"))
        words_by_end = np.searchsorted(self.word_starts, line_ends)
        counts = np.diff(words_by_end, prepend=0)
        filled = np.flatnonzero(counts)
        self.value_counts: Longs = counts[filled] - 1
        self.keyword_words: Longs = (words_by_end - counts)[filled]
        self.starts: Longs = self.word_starts[self.keyword_words]
        self.ends: Longs = line_ends[filled]
        joints = np.flatnonzero(self.data == ord(_JOINT)) if _JOINT in text else line_ends[:0]
        self.lines: Longs = first_line + filled + np.searchsorted(joints, self.starts)
        self.next_line = first_line + len(line_ends) + len(joints)

    def having(self, keyword: bytes) -> Flags:
        """Which statements have this keyword."""
        found: Flags = self.is_space.take(self.starts + len(keyword), mode="clip")
        for offset, letter in enumerate(keyword):
            found &= self.data.take(self.starts + offset, mode="clip") == letter
        return found

    def values(self, statements: Flags) -> Flags:
        """Which words follow the keywords of these statements."""
        words = np.repeat(statements, self.value_counts + 1)
        words[self.keyword_words] = False
        return words

    def statement(self, index: int) -> bytes:
        return self.text[self.starts[index] : self.ends[index]]

    def statement_at(self, offset: int) -> int:
        return int(np.searchsorted(self.starts, offset, side="right")) - 1

    def fault(self, index: int, cause: str) -> LevelError:
        shown = quoted(self.statement(index).replace(_JOINT, b" "))
        return LevelError(f"line {self.lines[index]}, {shown}: {cause}")


def blocks(text: bytes) -> Iterator[Block]:
    """The statements of the text, without comments, and with continued lines joined."""
    start, line = 0, 1
    waiting: list[bytes] = []
    while start < len(text):
        end = text.find(b"\n", start + BLOCK_BYTES) + 1 or len(text)
        check_limit("bytes in one line", end - start - BLOCK_BYTES, f"after line {line}")
        waiting.append(_cleaned(text[start:end] if text[end - 1] == ord("\n") else text[start:end] + b"\n"))
        start = end
        if waiting[-1].endswith(_JOINT):
            check_limit("bytes in one line", sum(map(len, waiting[1:])), f"after line {line}")
            if start < len(text):
                continue
            waiting.append(b"\\\n")  # Nothing follows the last backslash, so it stays, to be refused.
        block = Block(b"".join(waiting), line)
        line, waiting = block.next_line, []
        yield block


def _cleaned(text: bytes) -> bytes:
    if not text.isascii():
        text = text.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    if b"#" in text:
        text = _COMMENT.sub(_without_comment, text)
    return _CONTINUATION.sub(_joined, text) if b"\\" in text else text


def _names_something(match: re.Match[bytes]) -> bool:
    return bool(_NAMING.match(match.string, match.string.rfind(b"\n", 0, match.start()) + 1))


def _without_comment(match: re.Match[bytes]) -> bytes:
    """3ds Max writes names such as "Material #25", so after a name only a # that stands alone starts a comment."""
    if not _names_something(match):
        return b""
    comment = _COMMENT_AFTER_NAME.search(match.string, match.start(), match.end())
    return match.string[match.start() : comment.start()].rstrip(b" \t\\") if comment else match[0]


def _joined(match: re.Match[bytes]) -> bytes:
    """A name or a path may end in a backslash of its own, which must not swallow the next line."""
    is_in_name = _names_something(match) and not match.string[match.start() - 1 : match.start()].isspace()
    return match[0] if is_in_name else _JOINT
