"""Splits OBJ text into blocks of statements, and finds the words of each."""

import re
from collections.abc import Iterator

import numpy as np

from navbake.errors import LevelError
from navbake.level.size_limits import check_limit
from navbake.support.arrays import Flags, Longs
from navbake.support.text_files import quoted

BLOCK_BYTES = 1 << 18

_CONTINUED = b"\v"
"""Replaces a backslash and its line end. It parses as white space, but still counts as a line."""
_COMMENT = re.compile(rb"#(?!(?<=1\.#)(?:IN[DF]|[QS]NAN))[^\n]*")  # Visual C writes NaN as -1.#IND.
_COMMENT_AFTER_NAME = re.compile(rb"(?<=\s)#(?:\s.*|$)")
_CONTINUATION = re.compile(rb"\\[ \t]*\n")
_NAMING_STATEMENT = re.compile(rb"[ \t]*(?:o|g|usemtl|mtllib)[ \t]")


class StatementBlock:
    """The byte offsets of some statements and their words. A statement is a non-blank line: a keyword, then values.

    `starts`, `ends`, `lines`, `value_counts` and `keyword_words` (an index into `word_starts`) are per statement.
    """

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
        nonblank = np.flatnonzero(counts)
        self.value_counts: Longs = counts[nonblank] - 1
        self.keyword_words: Longs = (words_by_end - counts)[nonblank]
        self.starts: Longs = self.word_starts[self.keyword_words]
        self.ends: Longs = line_ends[nonblank]
        continuations = np.flatnonzero(self.data == ord(_CONTINUED)) if _CONTINUED in text else line_ends[:0]
        self.lines: Longs = first_line + nonblank + np.searchsorted(continuations, self.starts)
        self.next_line = first_line + len(line_ends) + len(continuations)

    def where(self, keyword: bytes) -> Flags:
        """A mask of the statements that have this keyword."""
        found: Flags = self.is_space.take(self.starts + len(keyword), mode="clip")
        for offset, byte in enumerate(keyword):
            found &= self.data.take(self.starts + offset, mode="clip") == byte
        return found

    def value_words(self, statements: Flags) -> Flags:
        """A mask over the words: the values of the statements in this mask."""
        words = np.repeat(statements, self.value_counts + 1)
        words[self.keyword_words] = False
        return words

    def statement(self, index: int) -> bytes:
        return self.text[self.starts[index] : self.ends[index]]

    def statement_at(self, offset: int) -> int:
        return int(np.searchsorted(self.starts, offset, side="right")) - 1

    def error(self, index: int, cause: str) -> LevelError:
        shown = quoted(self.statement(index).replace(_CONTINUED, b" "))
        return LevelError(f"line {self.lines[index]}, {shown}: {cause}")


def blocks(text: bytes) -> Iterator[StatementBlock]:
    """The text in blocks of about BLOCK_BYTES, without comments, and with continued lines joined."""
    start, line = 0, 1
    pending: list[bytes] = []
    while start < len(text):
        end = text.find(b"\n", start + BLOCK_BYTES) + 1 or len(text)
        check_limit("bytes in one line", end - start - BLOCK_BYTES, f"after line {line}")
        pending.append(_cleaned(text[start:end] if text[end - 1] == ord("\n") else text[start:end] + b"\n"))
        start = end
        if pending[-1].endswith(_CONTINUED):
            check_limit("bytes in one line", sum(map(len, pending[1:])), f"after line {line}")
            if start < len(text):
                continue
            pending.append(b"\\\n")  # The file ends in a continuation. Put it back, so that it is reported.
        block = StatementBlock(b"".join(pending), line)
        line, pending = block.next_line, []
        yield block


def _cleaned(text: bytes) -> bytes:
    if not text.isascii():
        text = text.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    if b"#" in text:
        text = _COMMENT.sub(_without_comment, text)
    return _CONTINUATION.sub(_join_lines, text) if b"\\" in text else text


def _is_in_naming_statement(match: re.Match[bytes]) -> bool:
    return bool(_NAMING_STATEMENT.match(match.string, match.string.rfind(b"\n", 0, match.start()) + 1))


def _without_comment(match: re.Match[bytes]) -> bytes:
    """3ds Max writes names such as "Material #25", so after a name only a # that stands alone starts a comment."""
    if not _is_in_naming_statement(match):
        return b""
    comment = _COMMENT_AFTER_NAME.search(match.string, match.start(), match.end())
    return match.string[match.start() : comment.start()].rstrip(b" \t\\") if comment else match[0]


def _join_lines(match: re.Match[bytes]) -> bytes:
    """Replaces a line continuation, unless the backslash is the last character of a name or a path."""
    is_in_name = _is_in_naming_statement(match) and not match.string[match.start() - 1 : match.start()].isspace()
    return match[0] if is_in_name else _CONTINUED
