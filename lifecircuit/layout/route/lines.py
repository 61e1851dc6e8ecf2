"""Keeps delay lines as long as their loops need, and the clock's loops as long as timing needs.

A line that closes a cycle of framed wires takes up whatever that cycle is off by. So its own wires
may be of any length, and the router need not know of their frames. An unframed line keeps the
clock's pulse back while a memory is written, and is as short as the hold times allow.

Padding may need any length up to a frame. The placer leaves room for the longest.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import islice

from lifecircuit.layout.db.records import NONE
from lifecircuit.layout.db.scale import SPARE
from lifecircuit.layout.route.numbering import Numbering
from lifecircuit.layout.route.phases import Phases
from lifecircuit.layout.route.router import Router
from lifecircuit.layout.route.stages import align_stages
from lifecircuit.layout.timing.analysis import Timing
from lifecircuit.library.delay import delay_line, shortest_delay
from lifecircuit.library.rings import padding, padding_slots
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.clock import ring_for
from lifecircuit.mapping.network import Role

_MARGIN = 0.02  # of the period, so that a small change in timing needs no new ring
_LONGEST = 1.5  # times its nominal length


class Lines:
    def __init__(self, router: Router, least_period: int) -> None:
        self._router, self._least_period = router, least_period
        layout = self._layout = router.layout
        network = layout.network
        self.ring, self._frame = 0, network.frame  # the slots in each of the clock's loops
        if clock := network.clock:
            self.set_ring(ring_for(clock.ring << clock.dividers, clock.dividers, self._frame))
        self.tight = False  # whether to leave the period nothing spare
        self._settled = False
        self._choices: dict[Hashable, range] = {}
        self._slots: dict[int, int] = {}  # by variant
        self._paddings = {  # each with its frame, and the symmetry that the placer has chosen
            line: (network.wires[network.nodes[line].outputs[0]].frame, variant.symmetry)
            for line in network.paddings
            for variant in [layout.catalogue.variants[layout.nodes["first_variant"][line]]]
        }
        self._clock_lines = {network.clock.line} if network.clock else set()
        self._staged = {line for lines in network.stages for line in lines}
        self._staged |= {network.catching.wait} if network.catching else set()
        lines = [n for n, node in enumerate(network.nodes) if node.role is Role.DELAY]
        self.elastic = [n for n in lines if (layout.wires["frame"][self._wires(n)] > 1).all()]
        self._waits = [line for line in lines if line not in self.elastic]
        for line in self._waits:
            layout.choose(line, self._choice(line, network.nodes[line].slots))
        self._numbering = Numbering(router, self.elastic)
        layout.wires["frame"][self._numbering.free] = 1
        self._pieces = trees = self._numbering.trees
        pinned = set(trees[network.abreast].tolist())
        self._crossing: dict[int, list[int]] = {}  # the lines from each tree to others
        for line in self.elastic:
            layout.wires["frame"][self._wires(line)] = 1
            layout.choose(line, self._choice(line, network.nodes[line].slots - SPARE + 1))
            source, sink = trees[self._ends(line)].tolist()
            if source != sink and line not in self._staged and sink not in pinned:
                self._crossing.setdefault(source, []).append(line)
        self._loose_frames = layout.wires["frame"].copy()
        self.phases = Phases(router, self._numbering, self._crossing)

    def _wires(self, line: int) -> list[int]:
        return [self._layout.graph.inputs[line, 0], self._layout.graph.outputs[line, 0]]

    def _ends(self, line: int) -> list[int]:
        arriving, leaving = self._wires(line)
        return [self._layout.graph.sources[arriving], self._layout.graph.sinks[leaving]]

    @property
    def period(self) -> int:
        clock = self._layout.network.clock
        return self.ring << clock.dividers if clock else 0

    def _shortest(self, line: int) -> int:
        if line in self._paddings:
            return padding_slots(self._paddings[line][0]).start
        return shortest_delay(self._layout.network.nodes[line].slots)

    def _choice(self, line: int, slots: int) -> range:
        nominal, catalogue = self._layout.network.nodes[line].slots, self._layout.catalogue
        slots, pose = max(slots, self._shortest(line)), self._paddings.get(line)
        if (key := (slots, nominal, pose)) not in self._choices:
            if pose:
                choice = catalogue.add([padding(slots, pose[0])], [pose[1]])
            else:
                choice = catalogue.add([delay_line(slots, nominal)])
            self._choices[key] = choice
            self._slots |= dict.fromkeys(choice, slots)
        return self._choices[key]

    def settle(self, settled: bool) -> None:
        """A line of a new length makes new conflicts. So once settled, lines change only if they
        must, and wires pay for leaving their frames."""
        self._settled = settled
        frames = [wire.frame for wire in self._layout.network.wires]
        self._layout.wires["frame"] = frames if settled else self._loose_frames

    def set_ring(self, length: int) -> None:
        self.ring, clock = length, self._layout.network.clock
        if clock:
            self._layout.wires["shift"][clock.closing] = length

    def _wanted(self, line: int) -> int | None:
        """The slots with which a line would close its cycle, if all the wires of that are laid."""
        layout, wires, ends = self._layout, self._wires(line), self._ends(line)
        pieces, trees = self._pieces[ends], self._numbering.trees[ends]
        joined = pieces[0] == pieces[1] or (pieces == trees).all()
        if not joined or (layout.routes["count"][wires] == NONE).any():
            return None
        frame = layout.network.wires[wires[1]].frame
        off = int((layout.routes["lag"][wires] - layout.wires["shift"][wires]).sum())
        slots = self._slots[int(layout.spots["variant"][line])]
        wanted = slots - (off + frame // 2) % frame + frame // 2
        if line in self._paddings:
            lengths = padding_slots(frame)
            return wanted if wanted in lengths else lengths[(wanted - lengths.start) % frame]
        # A whole frame more or less is a great change of shape, so it is made only to fit.
        fitting = (
            n
            for n in (wanted, wanted - frame, wanted + frame)
            if self._shortest(line) <= n <= layout.network.nodes[line].slots
        )
        return next(fitting, wanted)

    def _spare(self, line: int) -> int | None:
        wanted = self._wanted(line)
        return None if wanted is None else wanted - self._shortest(line)

    def _align_trees(self) -> None:
        """Number a tree that only lines join to others so that they are as short as can be."""
        for tree, lines in sorted(self._crossing.items()):
            spare = [
                wanted - self._shortest(line)
                for line in lines
                if (wanted := self._wanted(line)) is not None
            ]
            if spare and (min(spare) < 0 or (min(spare) > SPARE and not self._settled)):
                self._router.postpone((self._numbering.trees == tree) * (min(spare) - 1))

    def _fit_ring(self, timing: Timing) -> None:
        if clock := self._layout.network.clock:
            needed = max(timing.schedule().period, self._least_period)
            spare = 0 if self.tight or needed == self._least_period else round(_MARGIN * needed)
            for line in self._clock_lines:  # no line can be shorter than its folds
                if (wanted := self._wanted(line)) is not None:
                    room = wanted - self._shortest(line)
                    needed = max(needed, self.ring - room << clock.dividers)
            spare *= self._frame == 1  # rounding up to a frame leaves enough
            least, usual, most = (
                ring_for(needed + n * spare, clock.dividers, self._frame) for n in range(3)
            )
            # A whole frame is worth new conflicts, if it is surely not needed.
            is_idle = self._frame > 1 and timing.least_period() + SPARE < self.period - self._frame
            if self.ring < least or (self.ring > most and (is_idle or not self._settled)):
                self.set_ring(usual)

    def _wait(self, line: int, timing: Timing) -> int:
        """The slots with which an unframed line keeps the pulse back until earlier writes end."""
        slots = self._slots[int(self._layout.spots["variant"][line])]
        spare = int(timing.spare_flight(self._wires(line)[1]) // PERIOD)
        usual = max(round(_MARGIN * self.period / 2), SPARE)
        suits = spare > 0 and (spare <= 2 * usual or self._settled)
        return slots if suits else slots - spare + usual

    def _swap(self, line: int, slots: int, later: int = 0) -> bool:
        """Prepare a line of another length, which `force` then lays. Returns whether it differs."""
        variant, choice = int(self._layout.spots["variant"][line]), self._choice(line, slots)
        self._layout.choose(line, choice)
        rank = variant - self._choice(line, self._slots[variant]).start
        self._router.propose(line, choice[rank], later)
        return variant != choice[rank]

    def number(self) -> None:
        """Number the slots of all nodes afresh. Moves leave them anyhow, so do it before timing."""
        self._pieces = self._numbering.renumber()
        self._align_trees()
        align_stages(self._router, self._numbering, self._spare, self._settled)
        self.phases.restore()

    def is_too_fast(self, timing: Timing) -> bool:
        return bool(self.period) and timing.schedule(self.period).period > self.period

    def fit(self, timing: Timing | None) -> list[int]:
        """Swap lines for their like of other lengths, with the same ports. Returns those lines.

        With `timing`, first suit the clock's period to it.
        """
        layout, swapped, changed = self._layout, list[int](), list[int]()
        if timing:
            self._fit_ring(timing)
            # One at a time: lines in a row would each make up for the same time, and overshoot.
            swapped += islice((n for n in self._waits if self._swap(n, self._wait(n, timing))), 1)
            changed += swapped
        for line in self.elastic:
            if (wanted := self._wanted(line)) is None:
                continue
            is_free, wires = line in self._clock_lines or line in self._paddings, self._wires(line)
            longest = wanted if is_free else int(_LONGEST * layout.network.nodes[line].slots)
            fits = self._shortest(line) <= wanted <= longest  # or its wires must do the rest
            layout.wires["frame"][wires] = (
                1 if fits and not self._settled else layout.network.wires[wires[1]].frame
            )
            early = int(layout.routes["lag"][wires[0]] - layout.wires["shift"][wires[0]])
            differs = self._swap(line, min(wanted, longest), early)
            swapped += [line] * differs
            changed += [line] * bool(early or differs)
        self._router.force(changed)
        return swapped
