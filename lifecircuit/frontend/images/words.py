"""Images that list words as text: for `$readmemh` and `$readmemb`, and Logisim's `v2.0 raw`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lifecircuit.frontend.images.image import Image, Run

LOGISIM_RAW = re.compile(r"\s*v2\.0 raw")
_MAX_WORD_DIGITS = 8192
_COMMENT = re.compile(r"/\*[\s\S]*?(?:(\*/)|\Z)|(?://|#).*|\A\s*v2\.0 raw")
_TOKEN = re.compile(r'[^\s,;"\ufeff\x1a]+')
_WORD = re.compile(r"(@|[0-9]{1,9}\*)?([0-9a-fxz?][0-9a-fxz?_]*)")
_UNKNOWN_AS_ZERO = str.maketrans("xz?", "000", "_")  # which also reads the prefix 0x
_BITS = re.compile(r"@[0-9a-fA-F_]+|(?:0[bB])?[01_xXzZ]+")
_PREFIXED_BITS = re.compile(r"0[bB][01_]+")
_EMPTY_CELL = re.compile(r'(?:[,;]|^)[ \t"]*[,;]|""', re.MULTILINE)
# A spreadsheet also leaves an empty line for an empty cell, or a tab.
_EMPTY_SHEET_CELL = re.compile(r'(?:[,;\t]|^)[ "]*[,;\t]|""|^\n', re.MULTILINE)

Token = re.Match[str]


def is_lines_of_bits(image: Image) -> bool:
    """Whether a .bin file is text. One that lists hex words could be meant either way."""
    code = _COMMENT.sub("", image.text)
    tokens = _TOKEN.findall(code)
    if all(map(_BITS.fullmatch, tokens)) and len(re.findall("[01]", code)) > 1:
        return True
    if "\n" in code.strip() and all(_WORD.fullmatch(token.lower()) for token in tokens):
        hint = "end the name with .hex; a .bin file holds raw bytes or lines of bits"
        raise image.error("this .bin file lists hex words as text", hint)
    return False


def plain_words(image: Image, binary: bool) -> Iterator[Run]:
    """`@1f` moves to an address, and `4*ff` repeats a word."""
    code = _without_comments(image)
    tokens = list(_TOKEN.finditer(code))
    parsed = [read_word(image, token[0], token.start(), binary) for token in tokens]
    values = [token for token in tokens if token[0][0] != "@"]
    if len(values) == len(tokens):
        image.refuse_load_address()
    if values:
        _refuse_empty_cells(image, code, tokens)
        if not binary:
            _refuse_bits(image, values)
            _refuse_bytes(image, tokens[0], values)
    place = 0
    for token, (prefix, value) in zip(tokens, parsed, strict=True):
        if prefix == "@":
            place = image.place(value, token.start())
        else:
            count = int(prefix[:-1] or 1)
            yield place, count, value, token.start()
            place += count


def _without_comments(image: Image) -> str:
    """Every character keeps its offset."""

    def blank(comment: Token) -> str:
        if comment[0].startswith("/*") and not comment[1]:
            raise image.error("this comment is never closed", "end it with `*/`", comment.start())
        return " " * len(comment[0])

    return _COMMENT.sub(blank, image.text)


def _refuse_empty_cells(image: Image, code: str, tokens: list[Token]) -> None:
    """Closing a gap would move every word after it."""
    is_sheet = image.path.suffix.lower() in (".csv", ".tsv")
    begin = code.rfind("\n", 0, tokens[0].start()) + 1
    gap = (_EMPTY_SHEET_CELL if is_sheet else _EMPTY_CELL).search(code, begin, tokens[-1].start())
    # A row's last cell is empty if another row has a word in its place. Otherwise rows end in `,`.
    if is_sheet and not gap:
        rows = [(row, len(_TOKEN.findall(row[0]))) for row in re.finditer(r"\S.*", code)]
        longest = max(count for _, count in rows)
        short = (row for row, count in rows if count < longest and row.end() < tokens[-1].start())
        gap = next((row for row in short if row[0].rstrip(" ")[-1] in ",;\t"), None)
    if gap:
        hint = "write 0 in it, or take it out"
        raise image.error("a cell is empty, and words follow it", hint, gap.end() - 1)


def _refuse_bits(image: Image, values: list[Token]) -> None:
    """`0b10` and `00000010` are hex words too, but only where their neighbours bear that out."""
    hint = "to give bits, end the name with .hack or use $readmemb; for hex, put 0x before it"
    others = (token[0] for token in values if not _PREFIXED_BITS.fullmatch(token[0]))
    lengths = {len(text) for text in others if not text.lower().startswith("0x")}
    for token in values:
        if _PREFIXED_BITS.fullmatch(token[0]) and len(token[0]) not in lengths:
            raise image.error(f"`{token[0][:40]}` may be binary or hex", hint, token.start())
    digits = [token[0].replace("_", "") for token in values]
    if all(len(text) == image.width and not text.strip("01") for text in digits):
        for token, text in zip(values, digits, strict=True):
            if int(text, 2) > 1:
                cause = f"`{token[0][:40]}` would be read as hex, but the file looks like bits"
                raise image.error(cause, hint, token.start())


def _refuse_bytes(image: Image, first: Token, values: list[Token]) -> None:
    """`objcopy -O verilog` opens with a padded address, and lists bytes unless told otherwise."""
    digits = len(values[0][0])
    if (
        image.width
        and re.fullmatch(r"@(?:[0-9A-F]{8}){1,2}", first[0])
        and digits in (2, 4, 8)
        and digits < 2 * image.word_bytes()
        and len(values) > 1
        and all(len(token[0]) == digits for token in values)
    ):
        raise image.error(
            f"this looks like the output of `objcopy -O verilog`, which lists {4 * digits} bits "
            f"at a time, and the memory's words have {image.width}",
            f"give the ELF file itself, or add --verilog-data-width={image.word_bytes()}; "
            "if each is meant as a word, pad it with zeros",
            values[0].start(),
        )


def read_word(image: Image, text: str, offset: int, binary: bool = False) -> tuple[str, int]:
    """A word's prefix (`@`, a count or nothing) and its value. Unknown digits are 0."""
    if len(text) > _MAX_WORD_DIGITS:
        raise image.error(
            f"this word has more than {_MAX_WORD_DIGITS:,} digits",
            "put spaces or line ends between words",
            offset,
        )
    found = _WORD.fullmatch(text.lower())
    if found:
        digits = found[2].translate(_UNKNOWN_AS_ZERO)
        if not binary or found[1] == "@":
            return found[1] or "", int(digits, 16)
        if not (bits := digits.removeprefix("0b") or digits).strip("01"):
            return found[1] or "", int(bits, 2)
    kind, example = ("binary", "0110 1111") if binary else ("hex", "3f a0 07")
    raise image.error(
        f"`{text[:40]}` is not a {kind} word",
        f"write plain words such as `{example}`, and `//` before other text",
        offset,
    )
