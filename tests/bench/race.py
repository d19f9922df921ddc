"""Times several commands on one job. They take turns, so a busy spell on the machine slows all of them."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from measure import RunFailed, Sample, median_of


@dataclass(frozen=True)
class Entrant:
    run: Callable[[], tuple[Sample, str]]  # what it measured, and the field's hash if it has one
    repeats: int


@dataclass
class Timing:
    """The medians of an entrant's runs or, if any of them failed, only the reason."""

    medians: Sample = field(default_factory=dict)
    hashes: list[str] = field(default_factory=list)
    failure: str = ""

    def cell(self, key: str = "ms") -> object:
        return self.failure or self.medians[key]


def race(entrants: dict[str, Entrant]) -> dict[str, Timing]:
    timings = {name: Timing() for name in entrants}
    samples: dict[str, list[Sample]] = {name: [] for name in entrants}
    for turn in range(max((entrant.repeats for entrant in entrants.values()), default=0)):
        for name, entrant in entrants.items():
            timing = timings[name]
            if turn >= entrant.repeats or timing.failure:
                continue
            try:
                sample, field_hash = entrant.run()
            except RunFailed as error:
                print(error, file=sys.stderr)
                timing.failure = error.reason
                continue
            samples[name].append(sample)
            if field_hash and field_hash not in timing.hashes:
                timing.hashes.append(field_hash)
    for name, timing in timings.items():
        if not timing.failure:
            timing.medians = median_of(samples[name])
    return timings
