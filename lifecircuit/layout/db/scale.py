"""The few measures by which the placer and the router judge what is near, far, cheap or dear.

Lengths and costs are both in units of ordinary lane.
"""

TURN_COST = 110.0  # of a usual reflector
DODGE = 2 * TURN_COST  # the cheapest way round an obstacle
HEAVIEST = 7.0  # weight of a critical wire; more would pay for piling nodes up

CORNER = 22  # the least free run on which a turn fits
NEAR = 2 * CORNER  # within this a wire has no room to dodge
LOCAL = 200  # the neighbourhood of a node, in which its wires are fitted to it
LONG = 1000  # a wire that spans so much is a trunk, and keeps to the tracks
DETOURS = 1.15  # a routed path, over the distances between its nodes

SPARE = 3  # slots that a delay line may have to spare, so that it seldom changes its length
SAMPLES = 8  # random tries, where there are too many ways to try them all
BLEND = 0.1  # the share of each new measurement in a running mean
