"""The page's picture of a screen."""

import pytest

from tests.screen.designs import START, source

WORDS = """const canvas = document.querySelector("#screens canvas");
const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
const words = Array(canvas.height).fill(0);
for (let n = 0; n < data.length / 4; n++) if (data[4 * n + 3]) words[n >> 3] |= 1 << n % 8;
return words;"""


@pytest.mark.slow
def test_it_follows_the_memory(browse, compiled):
    page = browse(compiled(source(), bare=False))
    page.click("#settle")
    page.wait_until(lambda: page.run(WORDS) == START)
    assert page.find("#screens canvas").size["width"] > 100
    page.type("bits", 129)
    page.click('button[aria-label^="write"]')
    page.click("#tick")
    page.wait_until(lambda: page.run(WORDS) == [129, *START[1:]])
