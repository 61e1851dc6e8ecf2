import random
import struct

import bincopy
import pytest

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
from lifecircuit.frontend.images import read_image, read_words, split_load_address


@pytest.fixture
def read(tmp_path):
    def read(content, width=8, depth=None, name="image.hex", **settings):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_image(path, width, depth, **settings)

    return read


def intel(*pieces):
    records = bincopy.BinFile()
    for address, data in pieces:
        records.add_binary(data, address)
    return records.as_ihex()


def elf(address, code, order="<", load=None):
    """A 32-bit program whose one segment also covers its headers, as linkers lay it out."""
    start = 52 + 32
    head = b"\x7fELF" + bytes([1, 1 if order == "<" else 2, 1]) + bytes(9)
    head += struct.pack(
        f"{order}HHIIIIIHHHHHH", 2, 243, 1, address, 52, start + len(code), 0, 52, 32, 1, 40, 3, 2
    )
    places = [((place or address) - start) % 2**32 for place in (address, load)]
    segment = struct.pack(f"{order}8I", 1, 0, *places, start + len(code), start + len(code), 5, 4)
    text = struct.pack(f"{order}10I", 0, 1, 6, address, start, len(code), 0, 0, 4, 0)
    names = struct.pack(f"{order}10I", 0, 3, 0, 0, 15, 1, 0, 0, 1, 0)
    return head + segment + code + bytes(40) + text + names


def program(segments, entry=0):
    """An ELF file without sections. A segment is (address, load address, contents, size)."""
    head = b"\x7fELF\1\1\1" + bytes(9)
    head += struct.pack(
        "<HHIIIIIHHHHHH", 2, 243, 1, entry, 52, 0, 0, 52, 32, len(segments), 40, 0, 0
    )
    offset = 52 + 32 * len(segments)
    for address, load, data, size in segments:
        head += struct.pack("<8I", 1, offset, address, load, len(data), size, 7, 1)
        offset += len(data)
    return head + b"".join(segment[2] for segment in segments)


@pytest.mark.parametrize(
    ("text", "width", "words"),
    [
        ("// dump\n0a\nxx\n1b Z3", 8, [10, 0, 27, 3]),
        ("v2.0 raw\n0x1F, 2*a // two\n/* gap */ @4 f_f # last\n", 8, [31, 10, 10, 0, 255]),
        ("\ufeff@2\r\n7\r@0\t1\x1a", 8, [1, 0, 7]),
        ("//*****\n10// one\n20,\n30, /* , */ 40,,\n", 8, [16, 32, 48, 64]),
        ("0b10 7fff 0b", 16, [0xB10, 0x7FFF, 11]),
        ("@00000000\n37 11", 8, [0x37, 0x11]),
        ("v3.0 hex words addressed\n0: 0a 1b\n4: 4e # end\n", 8, [10, 27, 0, 0, 78]),
        ("v3.0 hex words plain\n3ff 001\n\n2", 10, [1023, 1, 2]),
        ("v3.0 hex words\n0x2: 5\n0: 1", 4, [1, 0, 5]),
        ("v3.0 hex bytes plain big-endian\n12 34\n56", 12, [0x123, 0x456]),
        ("v3.0 hex bytes plain little-endian\n123456", 12, [0x412, 0x563]),
        ("v3.0 hex bytes addressed big-endian\n02: 6162  ab", 16, [0, 0x6162]),
        (":0300010001020AEF\n:00000001FF\n", 16, [0x100, 0xA02]),
        ("; made by hand\r\n:0300010001020aef\r\n\r\n:00000001ff", 8, [0, 1, 2, 10]),
    ],
)
def test_text_formats(read, text, width, words):
    assert read(text, width) == words
    assert read(text.lstrip("\ufeff").encode("utf-16"), width, 9) == (words + [0] * 9)[:9]


def test_lines_of_bits(read):
    lines = "0000000000000010\r\n1110110000010000\r\n"
    assert read(lines, 16, name="Add.HACK") == read(lines, 16, name="a.bin") == [2, 0xEC10]
    assert read("@a 1x1", 3, binary=True)[10] == 5


@pytest.mark.parametrize(
    "text",
    [
        "\n01\n10\n",
        "\ufeff01\r\n10",
        "01 10",
        "// rom\n0_1\n\n0b10 // last",
        ":020000000102FB\n:00000001FF",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_text_in_a_bin_file_is_not_raw(read, text, encoding):
    assert read(text.encode(encoding), name="a.bin") == [1, 2]


def test_other_bin_files(read):
    assert read("00000101", name="a.bin") == [5]
    assert read("Hi #1\n", name="a.bin") == list(b"Hi #1\n")
    assert read(b"\xff\xfe\x01", name="a.bin") == [255, 254, 1]
    with pytest.raises(LifeCircuitError, match="lists hex words"):
        read("3f\na0\n", name="a.bin")


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "1\n\n3"), ("a.csv", "1,\n3,4"), ("a.tsv", "1\t\t3")]
)
def test_a_spreadsheets_gap_is_not_closed(read, name, text):
    with pytest.raises(LifeCircuitError, match="cell is empty"):
        read(text, name=name)
    assert read("\n1,2,\n3,4,\n5,,\n\n", name=name) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("words", ["37 11 00 00", "1137 0000"])
def test_objcopys_bytes_are_not_taken_for_words(read, words):
    with pytest.raises(LifeCircuitError, match="verilog-data-width=4"):
        read(f"@00000000\r\n{words}\r\n", 32)
    assert read("@00000000\r\n00001137 00010113\r\n", 32) == [0x1137, 0x10113]


def test_elf_segments_go_where_objcopy_puts_them(read):
    assert read(program([(0, 0, b"\1", 1), (3, 0, b"\5", 1)])) == [1, 0, 0, 5]
    copied_to_ram = program([(0, 0, b"\1", 1), (4, 1, b"\5", 100)])
    assert read(copied_to_ram, 8, 4) == [1, 5, 0, 0]


def test_an_entry_point_that_is_not_the_first_word_gets_a_warning(read):
    records = bincopy.BinFile()
    records.add_binary(b"ab", 0x10000)
    records.execution_start_address = 0x10001
    for content in (program([(0x10000, 0x10000, b"ab", 2)], entry=0x10001), records.as_ihex()):
        with pytest.warns(LifeCircuitWarning, match="entry point, 0x10001"):
            assert read(content) == [97, 98]


def test_a_load_address(read):
    data = random.Random(0).randbytes(1024)
    assert split_load_address("me@home/rom.elf@0xFC00") == ("me@home/rom.elf", 0xFC00)
    assert split_load_address("rom@2x.hex") == ("rom@2x.hex", None)
    for content in (intel((0xFC00, data)), elf(0xFC00, data), "@fc00 " + data.hex(" ")):
        assert read(content, 8, 1024, load=0xFC00) == list(data)
        with pytest.raises(LifeCircuitError, match=r"image.hex@0xfc00|FILE@ADDRESS"):
            read(content, 8, 1024)
        with pytest.raises(LifeCircuitError, match="before"):
            read(content, 8, 1024, load=0xFC01)
    for name in ("a.bin", "a.hex"):
        with pytest.raises(LifeCircuitError, match="no addresses"):
            read("12", name=name, load=4)


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("a @0 b", {"first": -2}, {-2: 10, 0: 11}),
        ("a @7 b", {"first": 4, "start": 5}, {5: 10, 7: 11}),
        ("a b @0 c", {"start": 3, "finish": 0}, {3: 10, 2: 11, 0: 12}),
        (intel((0, b"\1\2")), {"first": 4, "start": 6}, {6: 1, 7: 2}),
        ("a b c", {"start": 1, "finish": 2}, "too long"),
        ("@3 a", {"first": 4}, "before the first word"),
        ("a", {"start": 4}, "no word 4"),
    ],
)
def test_the_ranges_of_readmem(tmp_path, text, settings, words):
    (tmp_path / "a.mem").write_text(text)
    if isinstance(words, str):
        with pytest.raises(LifeCircuitError, match=words):
            read_words(tmp_path / "a.mem", 8, 4, **settings)
    else:
        assert read_words(tmp_path / "a.mem", 8, 4, **settings) == words


def test_only_the_given_words_are_listed(tmp_path):
    (tmp_path / "a.hex").write_text("@5 0 7")
    assert read_words(tmp_path / "a.hex") == {5: 0, 6: 7}


@pytest.mark.parametrize("seed", range(20))
def test_every_byte_format_gives_the_same_words(read, seed):
    rng = random.Random(seed)
    width = rng.choice([5, 8, 12, 16, 32, 33])
    size = -(-width // 8)
    words = [rng.getrandbits(width) for _ in range(rng.randint(1, 50))]
    little, big = (b"".join(w.to_bytes(size, order) for w in words) for order in ("little", "big"))
    base = rng.choice([0x10000, 0x8000_0000])
    assert read(little, width, name="a.bin") == words
    assert read(intel((base, little)), width, len(words)) == words
    assert read(elf(base, little), width, name="a.out") == words
    assert read(elf(0x2000_0400, big, ">", load=base), width) == words


def test_a_programs_source_is_no_image(read):
    with pytest.raises(LifeCircuitError, match="compile or assemble it"):
        read("add 1\nadd 2", 12, name="sum.asm")  # these happen to be hex words


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("00\n1g", r"`1g` is not a hex word\n.*image.hex:2:1"),
        ("// nothing", "no words"),
        ("1 100", r"256 does not fit in a word of 8 bits \(at @1\)\n.*:1:3"),
        ("5*0", "too long: it goes past the memory's 4 words, to word 4"),
        ("1 @0 2", "given twice"),
        ("1 /* 2", "never closed"),
        ("f" * 9000, "more than 8,192 digits"),
        (b"\x13\0\0\0", "not a text file"),
        ("v3.0 hex nibbles\n0", "kind of Logisim image"),
        ("v3.0 hex words addressed\n0: 1  2", "after two spaces"),
        ("v3.0 hex bytes plain\n0g", "not hex bytes"),
        ("v3.0 hex bytes addressed\nffffffffff: 00", "too long"),
        ("\n:0100000001FF\n:00000001FF", r"checksum is wrong\n.*:2:1"),
        (":0100000001FE\n", "cut short"),
        (":00000001FF\n:0100000001FE\n", "follows the end"),
        (":020000000102FB\n:020001000304F6\n:00000001FF", "0x1 is given twice"),
        (":0100020009F4\n:0100000001FE\n:020001000304F6\n:00000001FF", "0x2 is given twice"),
        ("1,,3", r"a cell is empty.*\n.*:1:3"),
        ("1;2;;\n3", "a cell is empty"),
        (",1", "a cell is empty"),
        ('1\n""\n3', "a cell is empty"),
        ("0b10", "binary or hex"),
        ("0x1f 0b10", "binary or hex"),
        ("00000001\n00000010", "looks like bits"),
        (program([(0, 0, b"1", 5)]), r"\(.bss\) run on to 0x4"),
        (intel((0x1000, b"a")), "lie from 0x1000 to 0x1000, and 4 words hold only 0x0 to 0x3"),
        (elf(0x10000, b"12345"), "too long"),
        (elf(0x10000, b"1234")[:60], "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(read, content, complaint):
    with pytest.raises(LifeCircuitError, match=complaint):
        read(content, 8, 4)


def test_without_a_memory(read):
    assert read("123456789abcdef01", None) == [0x123456789ABCDEF01]
    with pytest.raises(LifeCircuitError, match="holds bytes"):
        read(b"1234", None, name="a.bin")
    with pytest.raises(LifeCircuitError, match="goes past word"):
        read("@ffffffffff 1", None)


def test_damaged_files_never_give_a_traceback(read):
    rng = random.Random(0)
    samples = [elf(0x10000, b"12345678"), intel((0, b"abcdefgh")).encode()]
    samples += [b"v3.0 hex bytes addressed\n0: 12 34\n2: 56", b"v3.0 hex words\n0: 1 2\n2: 3"]
    refused = 0
    for _ in range(600):
        data = bytearray(rng.choice(samples))
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.choice([0, 255, 10, 58, rng.randrange(256)])
        try:
            assert len(read(bytes(data), 16, 8)) == 8
        except LifeCircuitError:
            refused += 1
    assert 100 < refused < 600
