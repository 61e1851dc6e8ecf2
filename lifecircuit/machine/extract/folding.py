"""From parts and lanes to the timed network: reflectors are folded into the feeds."""

from __future__ import annotations

from collections.abc import Mapping

from lifecircuit.library.part import Kind
from lifecircuit.machine.extract.sites import Site, TracedLane
from lifecircuit.machine.network import CONSTANT, Feed, Gate

_NODES_PER_SITE = 4  # a junction's outputs by `when`, or a switch's output and its level


class Folding:
    """A stream is all that one output sends, through any reflectors. Each has a gate, or a gun."""

    def __init__(self, sites: list[Site], contents: Mapping[TracedLane, list[bool]] | None = None):
        self._contents = contents or {}  # in place of what the lanes hold
        self.streams = _find_streams(sites)  # by the site that starts them: the lanes of each
        starts = [site for site in sites if site.bit or site in self.streams]
        # In this order, a feed that takes no time comes from a lower node.
        starts.sort(key=lambda site: (site.origin + site.schedule.acts, site.index))
        self._first_nodes = {site: _NODES_PER_SITE * n for n, site in enumerate(starts, 1)}
        self._ends: dict[TracedLane, Feed] = {}
        for site, streams in self.streams.items():
            for lanes in streams:
                feed = Feed(self.node(lanes[0]), negated=site.part.kind is Kind.GUN)
                for link in lanes:
                    feed = self._ends[link] = _longer(feed, self.contents(link))

    def contents(self, link: TracedLane) -> list[bool]:
        return self._contents.get(link, link.contents)

    def node(self, first: TracedLane) -> int:
        """The source of the stream that begins with this lane."""
        site = first.source
        if site.part.kind is Kind.GUN:
            return CONSTANT
        return self._first_nodes[site] + (0 if site.bit else first.when)

    def level(self, switch: Site) -> int:
        """The node of a switch's input bit."""
        return self._first_nodes[switch] + 1

    def feed(self, link: TracedLane | None, slots: int | None = None) -> Feed:
        """The stream at the end of a lane, or so many slots from its start."""
        if link is None:
            return Feed(CONSTANT)
        end, rest = self._ends[link], 0 if slots is None else len(link.contents) - slots
        return Feed(end.source, end.negated, end.latency - rest, end.contents >> rest)

    def gates(self, inverted: set[Site]) -> dict[int, Gate]:
        """A switch passes gliders while its bit is 1, or 0 if it is `inverted`."""
        gates = {}
        for site in self._first_nodes:
            a, b = self.feed(site.inputs.get(0)), self.feed(site.inputs.get(1))
            for first, *_ in self.streams.get(site, ()):
                if site.bit:
                    feeds = a, Feed(self.level(site), site in inverted)
                elif site.part.kind is not Kind.GUN:
                    feeds = a.inverted(not first.when & 1), b.inverted(not first.when & 2)
                else:
                    continue
                gates[self.node(first)] = Gate(feeds, site.place)
        return gates


def _longer(feed: Feed, contents: list[bool]) -> Feed:
    if not contents:
        return feed
    bits = int("".join(["01"[full] for full in reversed(contents)]), 2)
    slots = len(contents)
    return Feed(feed.source, feed.negated, feed.latency + slots, feed.contents << slots | bits)


def _find_streams(sites: list[Site]) -> dict[Site, list[list[TracedLane]]]:
    found: dict[Site, list[list[TracedLane]]] = {}
    passed: set[Site] = set()
    # A reflector starts a stream if nothing feeds it, or if only a ring of reflectors does.
    for site in sorted(sites, key=lambda s: s.part.kind is Kind.REFLECTOR and bool(s.inputs)):
        if site.outputs and site not in passed:
            found[site] = [[link] for link in site.outputs.values()]
            for lanes in found[site]:
                while (sink := lanes[-1].sink).part.kind is Kind.REFLECTOR and sink is not site:
                    passed.add(sink)
                    lanes.append(sink.outputs[0])
    return found
