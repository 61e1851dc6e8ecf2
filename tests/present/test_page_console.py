"""The page's terminal."""

import json
from random import Random

import pytest

from lifecircuit.present.page import page_data
from tests.console.designs import ECHO
from tests.present.test_timeline import perform
from tests.present.test_timeline import pytestmark as needs_node

pytestmark = pytest.mark.slow

PASTE = """const clipboardData = new DataTransfer();
clipboardData.setData("text/plain", arguments[0]);
document.getElementById("terminal").onpaste({ clipboardData, preventDefault() {} });"""


@needs_node
def test_no_control_loses_or_repeats_a_byte(compiled, tmp_path):
    design = json.loads(json.dumps(page_data(compiled(ECHO), "echo")))
    random, clock, runs = Random(0), design["clock"], []
    for _ in range(30):
        actions = []
        for _ in range(25):
            typed = ["type", list(random.randbytes(random.choice([1, 1, 30])))]
            time = ["pass", random.choice([1, random.randrange(3 * clock), 500 * clock])]
            others = [[name] for name in ("play", "pause", "step", "settle", "tick", "finish")]
            actions.append(random.choice([typed, time, time, ["input", 1, 1], *others]))
            actions += [["tick"]] * 9 * (actions[-1] == ["tick"])
        runs.append((0, [*actions, ["play"], ["pass", 4000 * clock]]))
    for (_, actions), reports in zip(runs, perform([design], runs, tmp_path), strict=True):
        typed = [byte for name, *values in actions if name == "type" for byte in values[0]]
        assert reports[-1]["printed"] == [ord(">"), *typed]


def test_typing_and_pasting_come_back_as_text(visit, compiled):
    page = visit(compiled(ECHO))

    def wait_for(text):
        page.wait_until(lambda: page.find("#terminal").get_property("value") == text)

    wait_for(">")
    page.find("#terminal").click()
    page.press("r ax\ue003é\ue007")
    page.run(PASTE, "<b>\x1b</textarea>\r\n")
    wait_for(">r aé\n<b>\\x1b</textarea>\n")
    page.click("#reset")
    wait_for(">")
