import pytest

from lifecircuit.diagnostics import Span
from lifecircuit.netlist.quoting import quotable


@pytest.mark.parametrize(
    ("file", "line", "kept"),
    [
        ("a.hdl", "  y = a;  // it's \"secret", "y = a;"),
        ("a.hdl", "y = /* secret */ a; /* secret", "y =   a;"),
        ("a.v", 'the "secret */ assign y = a / b;', "assign y = a / b;"),
        ("a.v", "http://secret */ assign y = a;", ""),
        ("a.v", "assign y = a; // */ secret", ""),
        ("a.SV", "sub #(4) s(a); // secret", "sub #(4) s(a);"),
        ("a.bench", "y = NOT(a) # secret", "y = NOT(a)"),
        ("a.hdl", 'mem m[4][8] = "/home/secret//rom.hex";', 'mem m[4][8] = "rom.hex";'),
        ("a.v", r'$readmemh("..\\secret\\rom.hex", m);', '$readmemh("rom.hex", m);'),
        ("a.hdl", r'mem m[4][8] = "C:\secret\rom";', 'mem m[4][8] = "rom";'),
        ("a.hdl", r'key "/", "a\n" => k;', r'key "/", "a\n" => k;'),
    ],
)
def test_only_code_is_quoted(file, line, kept):
    quoted = quotable(Span(f"/home/secret/{file}", 1, 1, line))
    assert (quoted.file, quoted.text) == (file, kept)
