"""Clusters that are shared out among processes."""

import itertools
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .simulator import Order, Report, Simulator

# With fewer, a process would spend most of its time waiting to be asked.
CLUSTERS_PER_PROCESS = 8


class SimulatorPool:
    """Steps `count` clusters at once. The other options are `Simulator`'s."""

    def __init__(self, count: int, *, processes: int | None = None, **options: Any) -> None:
        if processes is None:
            processes = max(1, min(os.cpu_count() or 1, count // CLUSTERS_PER_PROCESS))
        if not 1 <= processes <= count:
            raise ValueError(f"processes must be from 1 to the number of environments, {count}")
        bounds = [count * at // processes for at in range(processes + 1)]
        self._parts: list[tuple[Simulator, slice]] = []
        try:
            for first, end in itertools.pairwise(bounds):
                self._parts.append((Simulator(end - first, **options), slice(first, end)))
        except BaseException:
            self.close()
            raise
        simulator = self._parts[0][0]
        self.feature_names = simulator.feature_names
        self.actions = simulator.actions
        self.shape = (count, simulator.rows, len(self.feature_names))

    def exchange(self, orders: Sequence[Order]) -> tuple[list[Report], NDArray[np.float32]]:
        """Gives each cluster its order, and returns their reports and observations."""
        observations = np.empty(self.shape, np.float32)
        reports: list[Report] = []
        try:
            for simulator, part in self._parts:
                simulator.send(orders[part])
            for simulator, part in self._parts:
                reports += simulator.receive(observations[part])
        except BaseException:
            # After an interruption, the next reply that is read would be this request's.
            self.close()
            raise
        return reports, observations

    def close(self) -> None:
        for simulator, _ in self._parts:
            simulator.close()
