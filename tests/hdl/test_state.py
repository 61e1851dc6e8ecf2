"""Registers and memories."""

import random

import pytest

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.load import load_design, parse_design
from lifecircuit.netlist.nodes import Op
from lifecircuit.netlist.serialise import from_json, to_json


def trace(simulator, cycles, output="y"):
    values = []
    for _ in range(cycles):
        values.append(simulator.get(output))
        simulator.tick()
    return values


def test_an_enable_is_one_multiplexer_for_each_bit():
    netlist = parse_design(
        "module m(e, f) -> (y[3]) { reg y = 5; if (e) if (f) y <= y + 1; }"
    ).netlist
    (register,) = netlist.registers
    nodes = [netlist.nodes[node] for node in register.next]
    assert {node.op for node in nodes} == {Op.MUX}
    assert len({node.inputs[0] for node in nodes}) == 1
    assert (tuple(node.inputs[1] for node in nodes), register.start) == (register.state, 5)


def test_registers_in_instances_close_loops(simulate):
    simulator = simulate("""
        module delay#(START)(d) -> (q) { reg r = START; r <= d; q = r; }
        module m() -> (y[2]) { a = delay#(1)(~b); b = delay#(0)(a); y = {b, a}; }""")
    assert trace(simulator, 5) == [1, 3, 2, 0, 1]


def test_an_array_of_registers_indexed_by_a_signal(simulate):
    simulator = simulate("""
        module m() -> (y[4]) {
            reg file[3][4] = [7, 8], at[2];
            {at, file[at]} <= {(at + 1)[1:0], (y + 1)[3:0]};
            y = file[at];
        }""")
    assert trace(simulator, 8) == [7, 8, 0, 0, 8, 9, 1, 0]


def random_block(rng, depth):
    """HDL for some updates, and a function that does the same to a dictionary."""
    texts, actions = [], []
    for _ in range(rng.randint(1, 3) if depth else 1):
        kind = rng.choice(["if", "if", "match"]) if depth else rng.choice(["reg", "mem"])
        if kind == "reg":
            name, source = rng.choice("pq"), rng.choice("abpq")
            texts.append(f"{name} <= {source} + 1;")
            actions.append(lambda now, new, n=name, s=source: new.update({n: (now[s] + 1) % 4}))
        elif kind == "mem":
            at, source = rng.choice("abp"), rng.choice("abq")
            texts.append(f"m[{at}] <= {source};")
            actions.append(lambda now, new, at=at, s=source: new.update({now[at]: now[s]}))
        else:
            name, value = rng.choice("abp"), rng.randrange(3)
            (one, first), (two, second) = (random_block(rng, rng.randrange(depth)) for _ in "12")
            forms = {
                "if": f"if ({name} == {value}) {{{one}}} else if ({name} < 3) {{{two}}}",
                "match": f"match ({name}) {{ {value} => {{{one}}} 0..3 => {{{two}}} }}",
            }
            texts.append(forms[kind])

            def choose(now, new, name=name, value=value, first=first, second=second):
                if now[name] < 3:
                    (first if now[name] == value else second)(now, new)

            actions.append(choose)
    return " ".join(texts), lambda now, new: [action(now, new) for action in actions]


@pytest.mark.parametrize("seed", range(25))
def test_random_updates_match_a_model(simulate, seed):
    rng = random.Random(seed)
    text, act = random_block(rng, 3)
    simulator = simulate(f"""module t(a[2], b[2]) -> (p[2], q[2], y[2]) {{
        reg p = 1, q; mem m[3][2] = [3, 1]; y = m[b]; {text} }}""")
    state = {"p": 1, "q": 0, 0: 3, 1: 1, 2: 0}
    for _ in range(80):
        now = {**state, "a": rng.randrange(4), "b": rng.randrange(4), 3: 0}
        simulator.set("a", now["a"])
        simulator.set("b", now["b"])
        assert [simulator.get(name) for name in "pqy"] == [now["p"], now["q"], now[now["b"]]]
        act(now, state)
        simulator.tick()


@pytest.mark.parametrize(
    ("body", "ports"),
    [
        ("if (s) m[a] <= 1; else m[b] <= 2;", 1),
        ("match (s) { 0 => m[a] <= 1; 1 => m[b] <= 2; 2 => m[0] <= a; }", 1),
        ("if (s == 1) m[a] <= 1; if (s > 1) m[b] <= 2;", 1),
        ("if (s[0]) m[a] <= 1; if (s[1]) m[a] <= 2;", 1),
        ("if (s[0]) m[a] <= 1; if (s[1]) m[b] <= 2;", 2),
    ],
)
def test_ports_are_shared(simulate, body, ports):
    simulator = simulate(f"""module t(s[2], a[2], b[2]) -> (y[2]) {{
        mem m[4][2]; same = a; y = m[a] ^ m[same] ^ m[{{0, a}}]; unused = m[b]; {body} }}""")
    (memory,) = simulator.netlist.memories
    assert (len(memory.reads), len(memory.writes)) == (1, ports)


def rom_from(tmp_path, text):
    (tmp_path / "words.hex").write_text(text)
    (tmp_path / "rom.hdl").write_text(
        'module r(a[3]) -> (y[8]) { mem m[6][8] = "words.hex"; y = m[a]; }'
    )
    return load_design(tmp_path / "rom.hdl").netlist


def test_a_hex_file_fills_a_rom(tmp_path):
    netlist = rom_from(tmp_path, "v2.0 raw\n0x1F, 2*a // two\n/* gap */ @4 f_f # last\n")
    assert netlist.memories[0].start == (31, 10, 10, 0, 255, 0)
    assert not netlist.is_sequential


def test_an_image_that_does_not_fit_names_its_line(tmp_path):
    with pytest.raises(LifeCircuitError, match=r"words\.hex:2"):
        rom_from(tmp_path, "00\n100")


def test_a_define_names_the_image_and_bytes_pack_into_words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.bin").write_bytes(b"\1\2\3\4")
    text = (
        'module r#(IMAGE = "none.hex", N = 3)(a[2]) -> (y[16]) { mem m[N][16] = IMAGE; y = m[a]; }'
    )
    netlist = parse_design(text, "far/away.hdl", defines={"IMAGE": "other.bin"}).netlist
    assert netlist.memories[0].start == (0x201, 0x403, 0)
    with pytest.raises(LifeCircuitError, match="`N` is not a number"):
        parse_design(text, defines={"N": "other.bin"})


def test_a_memory_of_64_kib(simulate):
    simulator = simulate("module m(a[15]) -> (y[16]) { mem w[32768][16]; w[a] <= a; y = w[a]; }")
    simulator.set("a", 32767)
    assert trace(simulator, 2) == [0, 32767]


def test_gates_and_state_know_their_instance():
    netlist = parse_design("""
        module alu(a, b) -> (y) { y = a ^ b; }
        module cpu(a, b) -> (y) { reg y; y <= alu(a & b, y); }
        module top(a, b) -> (y) { y = cpu(a | b, b); }""").netlist
    for each in netlist, from_json(to_json(netlist)):
        assert {node.op: node.span.instance for node in each.nodes if node.inputs} == {
            Op.OR: "",
            Op.AND: "cpu",
            Op.XOR: "cpu.alu",
        }
        assert each.registers[0].span.instance == "cpu"
