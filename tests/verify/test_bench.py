import io
import random

import pytest
from vcd.reader import TokenKind, tokenize

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.cells import CellBench
from lifecircuit.testbench.waveform import Waveform


@pytest.fixture(params=["logic", "bitparallel", "hashlife"])
def bench(request, compiled):
    def make(design):
        if request.param == "logic":
            return LogicBench(compiled(design).netlist)
        return CellBench(compiled(design), request.param)

    return make


def test_truth_table_counts_up_and_leaves_the_inputs_alone(bench):
    adder = bench("adder2")
    adder.set("a", 3)
    assert adder.truth_table() == [
        {"a": a, "b": b, "sum": a + b} for a in range(4) for b in range(4)
    ]
    adder.set(b=2)
    assert (adder.get("a"), adder.get("sum")) == (3, 5)


def test_a_counter_ticks_holds_and_resets(bench):
    counter = bench("counter2")
    assert counter.get("value") == 1
    counter.set(enable=1)
    counter.tick(2)
    assert (counter.cycle, counter.get("value"), counter.get("count")) == (2, 3, 3)
    counter.set(enable=0)  # a second value within the same cycle
    counter.tick()
    assert counter.get("value") == 3
    counter.reset()
    assert (counter.cycle, counter.get("enable"), counter.get("count")) == (0, 0, 1)


def test_cells_and_logic_agree_on_any_order_of_calls(compiled):
    circuit = compiled("module m(a, b) -> (y) { reg r = 1; r <= r ^ a; y = r ^ b; }")
    pair, rng = (LogicBench(circuit.netlist), CellBench(circuit)), random.Random(4)
    for _ in range(80):
        change, read = ("set", rng.choice("ab"), rng.randrange(2)), ("get", rng.choice("yr"))
        calls = [change, read, ("tick",), ("settle",), ("reset",)]
        name, *words = rng.choices(calls, weights=[8, 8, 4, 1, 1])[0]
        logic, cells = (getattr(side, name)(*words) for side in pair)
        assert logic == cells


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda b: b.set(aa=1), "did you mean `a`"),
        (lambda b: b.set(b=1, a=4), "from 0 to 3"),
        (lambda b: b.set(a=-3), "from -2 to 3"),
        (lambda b: b.set(sum=1), "no input `sum`"),
        (lambda b: b.get("summ"), "did you mean `sum`"),
        (lambda b: b.tick(-1), "backwards"),
    ],
)
def test_a_wrong_call_is_explained_and_changes_nothing(compiled, call, words):
    adder = LogicBench(compiled("adder2").netlist)
    with pytest.raises(LifeCircuitError, match=words):
        call(adder)
    assert adder.get("sum") == 0


def test_a_wire_that_was_optimised_away_is_not_invented(compiled):
    bench = CellBench(compiled("module m(a, b) -> (y) { unused = a ^ b; y = ~a; }"))
    with pytest.raises(LifeCircuitError, match="unused"):
        bench.get("unused")


def traces(path):
    names, found, time = {}, {}, 0
    for token in tokenize(io.BytesIO(path.read_bytes())):
        if token.kind is TokenKind.VAR:
            names[token.var.id_code] = token.var.reference
        elif token.kind is TokenKind.CHANGE_TIME:
            time = token.data
        elif token.kind in (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR):
            found.setdefault(names[token.data.id_code], []).append((time, int(token.data.value)))
    return found


def test_a_waveform_shows_delay_internal_wires_and_glitches(compiled, tmp_path):
    # `y` is always 0 once settled, but `a` reaches it by a short path and a long one.
    hazard = "module m(a, b) -> (y) { p = a ^ b; q = p ^ b; y = a ^ q; }"
    circuit = compiled(hazard, optimise=False)
    waveform, settle = Waveform(circuit), circuit.ports.settle
    bench = CellBench(circuit, waveform=waveform)
    for a in (0, 1):
        bench.set(a=a)
        assert (bench.get("p"), bench.get("y")) == (a, 0)
    waveform.save(tmp_path / "w.vcd")
    seen = traces(tmp_path / "w.vcd")
    assert seen["a"] == [(0, 0), (settle, 1)]
    assert [level for _, level in seen["p"]] == [0, 1]
    assert settle < seen["p"][1][0] <= 2 * settle
    assert [level for _, level in seen["y"]][:3] == [0, 1, 0]


def test_a_waveform_follows_the_clock(compiled, tmp_path):
    circuit = compiled("counter2")
    waveform, ports = Waveform(circuit), circuit.ports
    bench = CellBench(circuit, waveform=waveform)
    bench.set(enable=1)
    bench.tick(4)
    waveform.save(tmp_path / "w.vcd")
    seen = traces(tmp_path / "w.vcd")
    assert [time for time, level in seen["clock"] if level] == [k * ports.clock for k in range(4)]
    for name in ("value", "count"):
        moments = [k * ports.clock + ports.settle for k in range(3)]
        assert [[v for t, v in seen[name] if t <= moment][-1] for moment in moments] == [1, 2, 3]
