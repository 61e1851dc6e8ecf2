"""What logic costs when it is built from gliders.

Inverters are free. One junction gives up to three of the four minterms of two signals, so all
the ANDs of one pair of nodes share it. Each use of a signal after its first takes a splitter.
"""

from __future__ import annotations

import numpy as np

# Areas, in hundredths of a plain junction.
JUNCTION = 100
THIRD_MINTERM = 15
SPLITTER = 120

# Delays, in quarters of a junction's.
JUNCTION_DELAY = 4
FIXED_DELAY = 14 * JUNCTION_DELAY  # of ports and registers

# By a signal's number of uses. A splitter is as slow as a junction, but a tree of them can put the
# urgent uses near its root, so each doubling after the first costs only half of one.
MOST_USES = 255
SPLITTING_DELAY = np.array(
    [0, 0, *np.rint(JUNCTION_DELAY * (1 + np.log2(np.arange(2, MOST_USES + 1))) / 2)], np.uint8
)
