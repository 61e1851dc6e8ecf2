"""Small sources that are easy to misread. Each table holds Icarus's values, or the standard's."""

from pathlib import Path

import pytest

CASES = Path(__file__).parent / "verilog_cases"


@pytest.mark.parametrize("table", sorted(CASES.glob("*/v.csv")), ids=lambda path: path.parent.name)
def test_a_source_gives_its_table(slang, cli, table):
    (source,) = (path for path in table.parent.iterdir() if path.suffix in (".v", ".sv", ".json"))
    result = cli("test", source, "--logic", "--vectors", table)
    assert (result.exit_code, "1 passed" in result.stdout) == (0, True), result.output


@pytest.mark.parametrize(
    ("value", "code"), [("8'h3f", 0), ("6'b11_1111", 0), ("8'h3e", 1), ("8'hg", 2)]
)
@pytest.mark.parametrize("as_macro", [False, True])
def test_a_literal_of_verilog_is_a_number_to_d(slang, cli, write, value, code, as_macro):
    source = CASES / "define-literal/t.v"
    if as_macro:
        source = write("t.v", "module p(output [7:0] y); assign y = `INIT; endmodule")
    table = CASES / "define-literal/right.csv"
    assert (
        cli("test", source, "--logic", "--vectors", table, "-D", f"INIT={value}").exit_code == code
    )


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("image-past-end/t.v", ["too long", "rom.mem:1"]),
        ("enum-case/t.sv", ["`after` is a level-sensitive latch", "`default`", "t.sv:6"]),
        ("too-large/wide.v", ["4096", "wide.v:1"]),
        ("too-large/product.v", ["500,000", "product.v:1"]),
    ],
)
def test_a_source_is_refused_with_the_cause(slang, cli, source, words):
    result = cli("info", CASES / source)
    assert result.exit_code == 2
    assert [word for word in words if word not in result.stderr] == []
