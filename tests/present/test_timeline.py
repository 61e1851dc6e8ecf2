"""The page's controls under node: random sequences of actions against the manual's rule."""

import json
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

from lifecircuit.present.page import bundle, page_data
from lifecircuit.testbench.bench import LogicBench

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")

DRIVER = Path(__file__).with_name("player_driver.js")
ENDING = [["draw", False], ["settle"], ["finish"], ["tick"], ["finish"]]


def perform(designs, runs, folder, damage=("", "")):
    script = bundle("player", "plane")
    assert damage[0] in script
    (folder / "run.cjs").write_text(script.replace(*damage) + DRIVER.read_text())
    text = json.dumps({"designs": designs, "runs": runs})
    command = ["node", folder / "run.cjs"]
    return json.loads(subprocess.check_output(command, input=text, text=True, timeout=300))


def echo(settle):
    """Three inputs of two bits, and an output for each."""
    bits = [[2 * port, 2 * port + 1] for port in range(3)]
    return {
        **{"period": 120, "clock": 480, "settle": settle, "settled": True, "reach": 10**6},
        "inputs": [{"value": "0", "bits": [[bit] for bit in own]} for own in bits],
        "outputs": [{"bits": own} for own in bits],
        "probes": {"shapes": [[]], "rows": [n for x in range(6) for n in (0, x, 0, 0, 120, 0)]},
        "registers": [],
        "memories": [],
    }


def random_actions(random, design, draws=5):
    def change(by_key):
        port = random.randrange(len(design["inputs"]))
        value = random.getrandbits(len(design["inputs"][port]["bits"]))
        return ["input", port, value, {"byKey": by_key, "follow": random.random() < 0.6}]

    def time():
        return ["pass", random.choice([1, 120, random.randrange(3 * design["clock"] // 2)])]

    # Each sequence has its own mix, or some runs of actions would hardly ever occur.
    weights = [most * random.random() ** 2 for most in (10, 5, 6, 6, draws, 3, 3, 3, 1, 4, 0.3)]
    actions = []
    for _ in range(random.randrange(5, 40)):
        choices = [change(False), change(True), time(), ["finish"], ["draw", random.random() < 0.4]]
        choices += [[name] for name in ("play", "pause", "step", "settle", "tick", "reset")]
        actions += random.choices(choices, weights)
    return actions + ENDING


def in_order(wanted, states):
    """Whether the states pass through each of the partial ones. One state may serve several."""
    at = 0
    for part in wanted:
        while at < len(states) and any(states[at][port] != part[port] for port in part):
            at += 1
    return at < len(states)


def check(actions, reports, ports=3):
    """Hold the page to the rule, and give the inputs that it ran each cycle with."""
    last = None
    for (name, *values), report in zip([["reset"], *actions], [None, *reports], strict=True):
        if name == "reset":
            given, promised, ran = [[0] * ports], [], {0: [0] * ports}
            last = {"cycle": 0, "playing": False, "running": False, "reading": {"cycle": 0}}
            goal, drawn, changed = 0, False, False
            continue
        idle = not last["running"]
        if name == "input":
            port, value, how = values
            given.append([value if n == port else old for n, old in enumerate(given[-1])])
            if how["byKey"]:
                promised.append({port: value})
            changed = True
        if name == "play" or (name == "input" and last["playing"]):
            promised.append(dict(enumerate(given[-1])))
        drawn |= name == "draw" and values[0]

        # `goal` is the cycle in which it must come to rest, where the rule fixes one.
        if name == "tick" and idle:
            shown = last["reading"]["cycle"]
            goal = shown + 1 if shown == last["cycle"] or not changed else None
        elif name == "tick" and goal is not None:
            goal += 1
        elif name in ("play", "settle"):
            goal = None
        elif name in ("pause", "step"):
            goal = report["cycle"]
        if not report["running"]:
            assert goal in (report["cycle"], None), "an edge was added or left out"
            goal = report["cycle"]

        for reading in report["news"]:
            assert reading["cycle"] - max(ran) in (0, 1), "a cycle was skipped or run out of turn"
            assert in_order([dict(enumerate(reading["inputs"]))], given), "nobody gave these inputs"
            ran[reading["cycle"]] = reading["inputs"]
        if name == "finish" and last["running"] and not last["playing"]:
            assert report["settled"] and report["reading"]["cycle"] == report["cycle"]
        changed &= report["cycle"] == last["cycle"]
        last = report
    seen = [ran[cycle] for cycle in range(last["cycle"])]
    assert in_order(promised, [given[0], *seen]), "an input was lost"
    assert in_order([dict(enumerate(inputs)) for inputs in seen], given), "inputs changed places"
    assert seen[-1] == given[-1], "Settle stopped short of the latest inputs"
    return seen


def campaign(count, folder, damage=("", "")):
    designs = [echo(240), echo(480)]
    runs = [[n % 2, random_actions(Random(n), designs[n % 2])] for n in range(count)]
    for (_, actions), reports in zip(runs, perform(designs, runs, folder, damage), strict=True):
        check(actions, reports)
        for report in reports:
            assert all(news["outputs"] == news["inputs"] for news in report["news"]), "read early"


def test_random_actions_lose_no_input(tmp_path):
    campaign(1000, tmp_path)


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (("clock && byKey", "false"), "an input was lost"),
        (("clock && this.playing) machine", "false) machine"), "an input was lost"),
        (("if (!sameValues(values, this.present)) return;", ""), "lost|stopped short"),
        (("this.errand || reading.cycle", "true || reading.cycle"), "an edge was added"),
        (("this.plane.restore(this.start.plane);", "this.plane.generation = 0;"), "read early"),
    ],
)
def test_the_model_sees_a_broken_page(tmp_path, damage, complaint):
    with pytest.raises(AssertionError, match=complaint):
        campaign(400, tmp_path, damage)


def test_a_value_set_while_paused_can_be_taken_back(tmp_path):
    how = {"byKey": False, "follow": True}
    actions = [["input", 0, 1, how], ["finish"], ["input", 0, 2, how], ["finish"], *ENDING]
    (reports,) = perform([echo(240)], [[0, actions]], tmp_path)
    assert [report["reading"]["outputs"][0] for report in reports[1:4:2]] == [1, 2]
    assert check(actions, reports) == [[2, 0, 0]]


@pytest.fixture
def serial(compiled):
    """A register whose bits pass one place in turn."""
    source = """module total(step[8], add, clear) -> (low[2]) {
        reg sum[8] = 77;
        if (add && !clear) sum <= sum + step;
        low = sum[7:6];
    }"""
    circuit = compiled(source, form="serial")
    assert circuit.ports.registers["sum"][0].period > circuit.ports.period
    return circuit


@pytest.mark.slow
@pytest.mark.parametrize("name", ["notepad", "loops", "serial"])
def test_cells_and_memory_follow_the_logic_through_random_actions(name, request, tmp_path):
    circuit = request.getfixturevalue(name)
    design, netlist = page_data(circuit, name), circuit.netlist
    runs = [[0, random_actions(Random(n), design, draws=0)] for n in range(25)]
    names = [bus["name"] for bus in design["outputs"] + design["registers"]]
    words = [[f"{m.name}[{n}]" for n in range(len(m.start))] for m in netlist.memories]
    for (_, actions), reports in zip(runs, perform([design], runs, tmp_path), strict=True):
        seen, bench = check(actions, reports), LogicBench(netlist)
        start = max((n for n, (name, *_) in enumerate(actions) if name == "reset"), default=0)
        for cycle in range(len(seen) + 1):
            stored = [list(map(bench.get, own)) for own in words]
            for report in reports[start:]:
                if (reading := report["reading"])["cycle"] == cycle:
                    bench.set(**dict(zip(netlist.inputs, reading["inputs"], strict=True)))
                    assert reading["outputs"] + reading["registers"] == list(map(bench.get, names))
                    assert report["memories"] == stored
            for inputs in seen[cycle : cycle + 1]:
                bench.set(**dict(zip(netlist.inputs, inputs, strict=True)))
                bench.tick()
