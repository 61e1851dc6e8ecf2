import base64
import bz2
import json
import random
import zipfile
import zlib
from dataclasses import replace

import pytest

from lifecircuit.circuit import columns, encoding, storage
from lifecircuit.circuit.model import (
    Blueprint,
    Compiled,
    Label,
    Lane,
    MemoryMap,
    Owner,
    PlacedPart,
    PortMap,
    Probe,
    Switch,
)
from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.life.formats import encode_pattern, parse_pattern
from lifecircuit.life.gliders import Glider
from lifecircuit.life.pattern import Pattern, as_cells
from lifecircuit.netlist.nodes import Netlist, NetlistNode, Op


def sample(name="a", width=2, file="design.hdl"):
    """Storage never runs the cells, so a block stands in for them."""
    span = Span(file, 3, 5, "y = ~é;", name)
    nodes = (*[NetlistNode(Op.INPUT)] * width, NetlistNode(Op.NOT, (0,), span))
    netlist = Netlist(name, nodes, {name: tuple(range(width))}, {"y": (width,)})
    ports = PortMap(
        120,
        240,
        480,
        {name: tuple(Switch(((bit, -1), (bit, 2))) for bit in range(width))},
        {"y": (Probe(((7, 8),)),)},
        {"r": (Probe(((1, 1),), True, 17), None), "s": (Probe(((2, 2),), False, 250, 480),)},
        {"w": (None,)},
        {name: (1 << width) - 1},  # no eater stands
        {"m[0]": (Probe(((4, 4),), phase=1000),)},
        frame=480,
    )
    blueprint = Blueprint(
        (
            PlacedPart("gun", 7, -4, 9, 119, name, span, Owner("memory", name)),
            PlacedPart("eater", 0, 0, 0, 0),
        ),
        (Lane(Glider(3, -2, 5, 60), 44, name),),
        (Label(name, 1, 2),),
        ((span, 200),),
    )
    block = Pattern(as_cells([(-3, 4), (-2, 4), (-3, 5), (-2, 5)]))
    return Compiled(block, ports, netlist, blueprint)


def with_section(name, text):
    pattern = storage.to_pattern(sample())
    kept = [line for line in pattern.comments if not line.startswith(f"lc:{name} ")]
    return replace(pattern, comments=(*kept, f"lc:{name} {text}"))


@pytest.mark.parametrize("suffix", [".rle", ".mc"])
@pytest.mark.parametrize("width", [2, 500])
@pytest.mark.parametrize(
    "name", ["a", "q[0]", 'x [[ STOP 1 ]] "é"', "\n#R B2/S\nlc:format 9", "</script>", "z" * 300]
)
def test_everything_survives_a_file_as_plain_short_lines(suffix, width, name):
    before = sample(name, width)
    data = encode_pattern(storage.to_pattern(before), suffix)
    after = storage.from_pattern(parse_pattern(data))
    assert (after.ports, after.netlist) == (before.ports, before.netlist)
    assert after.blueprint == before.blueprint
    assert after.blueprint.parts[0].span.text == "y = ~é;"
    assert after.pattern.cells.tolist() == before.pattern.cells.tolist()
    assert encode_pattern(storage.to_pattern(after), suffix) == data
    assert data.isascii()
    assert max(map(len, data.splitlines())) <= 100
    assert b"[[" not in data and b"<" not in data


def test_comments_open_with_help_and_keep_other_lines():
    circuit = sample()
    circuit = replace(circuit, pattern=replace(circuit.pattern, comments=("[[ ZOOM 2 ]]",)))
    pattern = storage.to_pattern(circuit)
    assert "Conway's Life" in pattern.comments[0]
    assert pattern.comments[1:3] == ("Inputs: a[2].", "Outputs: y.")
    edited = replace(pattern, comments=("mine", *pattern.comments, "last"))
    assert storage.from_pattern(edited).pattern.comments == ("mine", "[[ ZOOM 2 ]]", "last")


@pytest.mark.parametrize("file", ["/home/me/design.hdl", "C:\\Users\\me\\design.hdl"])
def test_the_source_folder_leaves_no_trace(file):
    assert storage.to_pattern(sample(file=file)).comments == storage.to_pattern(sample()).comments


def test_the_documented_port_map():
    described = encoding.describe_ports(sample().ports)
    assert list(described)[:6] == ["format", "period", "settle", "clock", "inputs", "outputs"]
    assert described["inputs"]["a"][1] == {"toggle": [[1, -1], [1, 2]]}
    assert described["outputs"] == {"y": [{"probe": [[7, 8]]}]}
    assert described["registers"]["r"] == [{"probe": [[1, 1]], "inverted": True, "phase": 17}, None]
    assert described["registers"]["s"][0]["period"] == described["frame"] == 480


def test_a_plain_pattern_has_no_circuit(tmp_path):
    (tmp_path / "block.rle").write_text("#C a block\nx = 2, y = 2\n2o$2o!")
    assert storage.from_pattern(storage.load_pattern(tmp_path / "block.rle")) is None
    with pytest.raises(LifeCircuitError, match="no port map"):
        storage.load_compiled(tmp_path / "block.rle")


def test_a_blueprint_of_format_1_opens():
    rows = {
        "parts": [["gun", 7, -4, 9, 119, "clock", 0], ["snark", 0, 0, 0, 0, "turn", 0]],
        "lanes": [[3, -2, 5, 60, 44, "a"]],
        "labels": [],
        "critical_path": [],
        "spans": [["a.hdl", 3, 5, "y = a;"]],
    }
    pattern = with_section("blueprint", json.dumps(rows))
    comments = tuple(line.replace("lc:format 1.3", "lc:format 1") for line in pattern.comments)
    assert storage.from_pattern(replace(pattern, comments=comments)).blueprint == Blueprint(
        (
            PlacedPart("gun", 7, -4, 9, 119, "clock", Span("a.hdl", 3, 5), Owner("clock", "clock")),
            PlacedPart("snark", 0, 0, 0, 0, "turn", Span("a.hdl", 3, 5), Owner("clock", "clock")),
        ),
        (Lane(Glider(3, -2, 5, 60), 44, "a"),),
    )


def test_columns_keep_any_parts_and_lanes():
    rng = random.Random(1)

    def numbers(count):
        return [rng.randint(-5000, 5000) for _ in range(count)]

    blueprint = Blueprint(
        tuple(PlacedPart("gun", 1, *numbers(3)) for _ in range(99)),
        tuple(Lane(Glider(rng.randrange(4), *numbers(3)), *numbers(1), "a") for _ in range(99)),
    )
    assert columns.decode_blueprint(columns.encode_blueprint(blueprint)) == blueprint


def test_a_newer_format_is_refused_by_name():
    with pytest.raises(LifeCircuitError, match="has format 2"):
        storage.from_pattern(with_section("format", "2"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"settle": 130}, "multiple of 120 - at `$.settle`"),
        ({"settle": True}, "got `bool` - at `$.settle`"),
        ({"clock": 120}, "clock is shorter"),
        ({"period": 0}, "at `$.period`"),
        ({"outputs": {"y": [{"probe": [1, 2, 3]}]}}, "uneven"),
        ({"outputs": {"y": [{"probe": [1, 10**30]}]}}, "expected `int` <="),
        ({"outputs": {"y": [None]}}, "got `null`"),
        ({"outputs": {}}, "no output `y`"),
        ({"inputs": {"a": [{"toggle": list(range(130))}]}}, "length <= 128"),
    ],
)
def test_a_wrong_port_map_is_explained(change, words):
    text = json.dumps(encoding.encode_ports(sample().ports) | change)
    with pytest.raises(LifeCircuitError) as caught:
        storage.from_pattern(with_section("ports", text), "a.rle")
    assert words in str(caught.value) and "a.rle" in str(caught.value)


def test_decompression_and_nesting_are_bounded(monkeypatch):
    monkeypatch.setattr(storage, "MAX_SECTION_BYTES", 1 << 20)
    bomb = "z" + base64.b64encode(zlib.compress(b" " * (2 << 20))).decode()
    with pytest.raises(LifeCircuitError, match="expand to more than 1 MiB"):
        storage.from_pattern(with_section("netlist", bomb))
    bomb = "b" + base64.b64encode(bz2.compress(b" " * (2 << 20))).decode()
    with pytest.raises(LifeCircuitError, match="expand to more than 1 MiB"):
        storage.from_pattern(with_section("netlist", bomb))
    for text in ("[" * 100_000, "bQUJD"):
        with pytest.raises(LifeCircuitError, match="damaged"):
            storage.from_pattern(with_section("blueprint", text))


def test_losing_any_line_of_data_is_noticed():
    pattern = storage.to_pattern(sample())
    data = [line for line in pattern.comments if line.startswith("lc:")][1:]
    for lost in data:
        with pytest.raises(LifeCircuitError, match="damaged"):
            kept = tuple(line for line in pattern.comments if line != lost)
            storage.from_pattern(replace(pattern, comments=kept))


@pytest.mark.parametrize("name", ["ports", "blueprint"])
def test_no_value_of_the_wrong_kind_causes_a_traceback(name):
    rng, refused = random.Random(1), 0
    encode = encoding.encode_ports if name == "ports" else columns.encode_blueprint
    for _ in range(200):
        circuit = sample()
        node = data = json.loads(json.dumps(encode(getattr(circuit, name))))
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (node[key] and isinstance(node[key], dict | list)) or rng.random() < 0.2:
                break
            node = node[key]
        node[key] = rng.choice([None, -1, 1.5, "x", [], [[]], {}, True, 10**30])
        try:
            storage.from_pattern(with_section(name, json.dumps(data)))
        except LifeCircuitError:
            refused += 1
    assert refused > 110


@pytest.mark.parametrize(("frame", "shifts"), [(4, (4,)), (0, (1,)), (4, (1, 1))])
def test_a_bank_has_one_shift_within_its_frame(frame, shifts):
    def reread(**changes):
        stored = MemoryMap(480, 1, ((Probe(((4, 4),), period=480),),), (), **changes)
        ports = replace(sample().ports, memories={"m": stored})
        return encoding.decode_ports(encoding.encode_ports(ports)).memories["m"]

    assert reread(frame=4, shifts=(3,)).shifts == (3,)
    with pytest.raises(ValueError, match="shift"):
        reread(frame=frame, shifts=shifts)


def test_a_bundle_opens_like_its_pattern(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as bundle:
        bundle.writestr("a.rle", encode_pattern(storage.to_pattern(sample()), ".rle"))
    assert storage.load_compiled(tmp_path / "a.zip").ports == sample().ports
    (tmp_path / "cut.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:200])
    with pytest.raises(LifeCircuitError, match="cannot read the zip"):
        storage.load_compiled(tmp_path / "cut.zip")
