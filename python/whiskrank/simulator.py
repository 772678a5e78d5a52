"""The client of `whiskrank environment`."""

import contextlib
import json
import math
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from typing import IO, Any, cast

import numpy as np
from numpy.typing import NDArray

PROTOCOL_VERSION = 1
WATCH_INTERVAL_S = 0.5
# With so large a young generation, most of an episode's objects are gone before they are copied.
NODE_OPTIONS = "--max-semi-space-size=64"

Order = int | dict[str, int] | None
Report = dict[str, Any]


class SimulatorError(RuntimeError):
    """The simulator refused something, or has ended."""


class Simulator:
    """One process that holds `count` clusters. Each argument is a flag of the command."""

    def __init__(
        self,
        count: int,
        *,
        scenario: str | os.PathLike[str] | None = None,
        trace: str | os.PathLike[str] | None = None,
        set: Mapping[str, object] | None = None,
        features: str | None = None,
        reward: str | None = None,
        hold: bool = False,
        containers: str | os.PathLike[str] | None = None,
        command: Sequence[str] = ("whiskrank",),
        timeout_s: float = 600,
    ) -> None:
        options = dict(
            environments=count,
            scenario=scenario,
            trace=trace,
            features=features,
            reward=reward,
            containers=containers,
        )
        flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
        flags += [f"--set={path}={json.dumps(value)}" for path, value in (set or {}).items()]
        flags += ["--hold"] if hold else []
        program = shutil.which(command[0])
        if program is None:
            raise SimulatorError(
                f"{command[0]} is not on the PATH; install the npm package, or give `command`"
            )
        self._process = subprocess.Popen(
            [program, *command[1:], "environment", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "NODE_OPTIONS": f"{NODE_OPTIONS} {os.getenv('NODE_OPTIONS', '')}"},
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._timeout_s = timeout_s
        self._due_s = time.monotonic() + timeout_s
        self._ending = "the simulator has ended; any reason is on stderr"
        threading.Thread(target=self._watch, daemon=True).start()

        greeting = self._read_line()
        self._due_s = math.inf
        if greeting["v"] != PROTOCOL_VERSION:
            raise self._fail("the command and this package are of different versions")
        self.feature_names: list[str] = greeting["featureNames"]
        self.actions: int = greeting["actions"]
        self.rows: int = greeting["rows"]

    def send(self, orders: Sequence[Order]) -> None:
        """Gives each cluster its order. `receive` must follow, or else `close`."""
        if self._requests.closed:
            raise SimulatorError(self._ending)
        self._due_s = time.monotonic() + self._timeout_s
        # If the process has gone, its last line says more than a broken pipe does.
        with contextlib.suppress(BrokenPipeError):
            self._requests.write(json.dumps(orders).encode() + b"\n")
            self._requests.flush()

    def receive(self, observations: NDArray[np.float32]) -> list[Report]:
        """Fills in the clusters' observations, and returns their reports."""
        reports: list[Report] = self._read_line()
        if cast(Any, self._replies).readinto(observations) < observations.nbytes:
            raise self._fail(self._ending)
        self._due_s = math.inf
        return reports

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(BrokenPipeError):
            self._requests.close()
        self._replies.close()

    def _read_line(self) -> Any:
        line = self._replies.readline()
        if not line.endswith(b"\n"):
            raise self._fail(self._ending)
        message = json.loads(line)
        if isinstance(message, dict) and "error" in message:
            raise self._fail(message["error"])
        return message

    def _fail(self, reason: str) -> SimulatorError:
        self._ending = reason
        self.close()
        return SimulatorError(reason)

    def _watch(self) -> None:
        """A read from a pipe takes no timeout, so a late process is ended under it."""
        while self._process.returncode is None:
            if time.monotonic() > self._due_s:
                self._ending = f"the simulator did not answer within {self._timeout_s} s"
                self._process.kill()
                return
            time.sleep(WATCH_INTERVAL_S)
