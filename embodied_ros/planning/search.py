"""Finds the options with the highest probability times weight, while scoring as few tokens as it can.

The options' tokens form a tree. A probability only falls as tokens are added, so the probability of a prefix times
the largest weight below it bounds every option that starts with it. Branches whose bound cannot beat the best
finished options are never scored, and the result is exactly that of scoring everything.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count

FIRST_BATCH = 32
"""Tokens in a pass. Up to about this many, a pass on a CPU costs less than twice that of a single token."""
MAX_BATCH = 256


@dataclass(eq=False, slots=True)
class Node:
    """A token, after the tokens of its ancestors. The root stands for the context."""

    token: int = -1
    parent: "Node | None" = None
    children: "dict[int, Node]" = field(default_factory=dict)
    ends: list[int] = field(default_factory=list)
    """The options that end here."""
    log_weight: float = -math.inf
    """The largest of the options that pass through here."""
    log_p: float = 0.0
    """Of the tokens up to here, once the parent is expanded."""

    @property
    def bound(self) -> float:
        return self.log_p + self.log_weight


Expand = Callable[[list[Node]], list[list[float]]]
"""For each node, the log-probability of each child. A parent comes before its children, or in an earlier call."""


def token_tree(sequences: Sequence[Sequence[int]], weights: Sequence[float]) -> Node:
    """The tree of the options whose weight is above zero."""
    root = Node()
    for index, (tokens, weight) in enumerate(zip(sequences, weights, strict=True)):
        if weight <= 0:
            continue
        log_weight, node = math.log(weight), root
        root.log_weight = max(root.log_weight, log_weight)
        for token in tokens:
            if token not in node.children:
                node.children[token] = Node(token, node)
            node = node.children[token]
            node.log_weight = max(node.log_weight, log_weight)
        node.ends.append(index)
    return root


def best_first(
    sequences: Sequence[Sequence[int]],
    weights: Sequence[float],
    expand: Expand,
    *,
    keep: int = 1,
    floor: float = 0.0,
    batch: int = FIRST_BATCH,
) -> list[tuple[int, float]]:
    """Index and log-probability of the `keep` best options, best first, among those whose product exceeds `floor`."""
    log_floor = math.log(floor) if floor > 0 else -math.inf
    found: list[tuple[int, float]] = []
    frontier = [token_tree(sequences, weights)]

    def score(entry: tuple[int, float]) -> float:
        return entry[1] + math.log(weights[entry[0]])

    for passes in count():
        to_beat = score(found[-1]) if len(found) == keep else log_floor
        frontier = [node for node in frontier if node.children and node.bound > to_beat]
        if not frontier:
            break
        # A search that goes on is facing a flat distribution, which large passes get through sooner.
        chosen = _promising(frontier, max(batch, min(batch << max(passes - 2, 0), MAX_BATCH)), to_beat)
        for node, log_ps in zip(chosen, expand(chosen), strict=True):
            for child, log_p in zip(node.children.values(), log_ps, strict=True):
                child.log_p = node.log_p + log_p
                found += [(index, child.log_p) for index in child.ends]
                frontier.append(child)
        expanded = set(chosen)
        frontier = [node for node in frontier if node not in expanded]
        found = heapq.nlargest(keep, (entry for entry in found if score(entry) > log_floor), key=score)
    return found


def _promising(frontier: list[Node], size: int, to_beat: float) -> list[Node]:
    """The nodes to expand in one pass: the best of the frontier, and descendants that are likely to be needed next.

    A descendant's probability is not known yet, so it is guessed as an even share of its parent's. The guess decides
    only the order of the work.
    """
    order = count()
    queue = [(-node.bound, next(order), node.log_p, node) for node in frontier]
    heapq.heapify(queue)
    chosen: list[Node] = []
    while queue and len(chosen) < size:
        _, _, guess, node = heapq.heappop(queue)
        chosen.append(node)
        if len(node.children) > size:
            continue
        guess -= math.log(len(node.children))
        for child in node.children.values():
            if child.children and (to_beat == -math.inf or guess + child.log_weight > to_beat):
                heapq.heappush(queue, (-guess - child.log_weight, next(order), guess, child))
    return chosen
