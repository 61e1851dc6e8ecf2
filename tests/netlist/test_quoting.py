import json

import pytest

from lifecircuit.diagnostics import Span
from lifecircuit.frontend.load import load_design
from lifecircuit.netlist.quoting import quotable
from lifecircuit.netlist.serialise import to_json


@pytest.mark.parametrize(
    ("file", "line", "kept"),
    [
        ("a.hdl", "  y = a;  // it's \"secret", "y = a;"),
        ("a.hdl", "y = /* secret */ a; /* secret", "y =   a;"),
        ("a.v", 'the "secret */ assign y = a / b;', "assign y = a / b;"),
        ("a.v", "http://secret */ assign y = a;", ""),
        ("a.v", "assign y = a; // */ secret", ""),
        ("a.SV", "sub #(4) s(a); // secret", "sub #(4) s(a);"),
        ("a.hdl", r'y = "a\"b"[i]; // "secret', r'y = "a\"b"[i];'),
        ("a.hdl", """y = c == '"' || c == '#'; // "secret""", """y = c == '"' || c == '#';"""),
        ("a.v", '$readmemh("/home/secret/cut short', "$readmemh("),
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


SOURCES = {
    "a.hdl": """/* SECRET
        SECRET */ module m(a) -> (y) { mem r[2][1] = "SECRET/r.hex"; y = r[a]; } // SECRET""",
    "a.bench": "INPUT(a) # SECRET\nOUTPUT(y)\ny = NOT(a) # SECRET",
    "a.blif": ".model m\n.inputs a # SECRET\n.outputs y\n.names a y # SECRET\n0 1 # SECRET",
    "blif.hdl": ".model m\n.inputs a # SECRET\n.outputs y\n.names a y # SECRET\n0 1",
    "a.aag": "aag 1 1 0 1 0\n2\n3\nc\nSECRET",
    "a.pla": ".i 1 # SECRET\n.o 1\n0 1 # SECRET",
    "a.csv": "a,->,y,notes,#SECRET\n0,,1,SECRET,x\n1,,0,SECRET,y",
    "chip.hdl": "/** SECRET */ CHIP chip { IN a; OUT y; PARTS: Not(in=a, out=y); } // SECRET",
    "a.v": """module m(input a, output y, z); reg r[0:1];
        initial $readmemh("SECRET/r.hex", r); /* SECRET
        SECRET */ assign y = r[a]; `include "SECRET/more.inc"
        endmodule""",
}


@pytest.mark.parametrize("name", SOURCES)
def test_no_format_passes_on_a_comment_or_a_folder(name, tmp_path, cli):
    if name == "a.v":
        pytest.importorskip("pyslang")
    folder = tmp_path / "SECRET"
    (folder / "SECRET").mkdir(parents=True)
    (folder / "SECRET/r.hex").write_text("1 0")
    (folder / "SECRET/more.inc").write_text("assign z = /* SECRET */ ~a;\n")
    (folder / name).write_text(SOURCES[name])
    assert "SECRET" not in json.dumps(to_json(load_design(folder / name).netlist))
    for suffix in ("v", "blif", "dot"):
        cli("export", folder / name, "-o", tmp_path / f"out.{suffix}")
        assert "SECRET" not in (tmp_path / f"out.{suffix}").read_text()
