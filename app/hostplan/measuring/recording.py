"""A test's steps as runs, each with an excerpt that says how it was measured."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from hostplan.importing.benchmarks.steps import step_lines, step_reading
from hostplan.importing.labels import Labeller
from hostplan.importing.paths import Labels
from hostplan.importing.tuning import DEFAULTS, merge_tuning, server_settings
from hostplan.measuring.request import Request
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.connecting import connect
from hostplan.measuring.servers.probes import MysqlProbe, PostgresqlProbe
from hostplan.phrases import count, listing
from hostplan.reading.results import ServerSettings
from hostplan.tools.step import StepResult
from hostplan_models.records import Run, Source, Tuning, Workload
from hostplan_models.records.runs import CLIENT_BOUND

SOURCE = "Quick-test"
_OTHERS = "other settings: "


def read_settings(address: Address) -> ServerSettings:
    with connect(address) as session:
        probe = MysqlProbe if session.family == "mysql" else PostgresqlProbe
        settings = server_settings(probe(session).variables)
    usual = DEFAULTS[settings.family]
    return settings._replace(rest=tuple(item for item in settings.rest if item[0] not in usual))


class EarlierTest(NamedTuple):
    tuning: Tuning
    excerpt: str

    @property
    def others(self) -> dict[str, str]:
        items = self.excerpt.partition(_OTHERS)[2].split()
        return dict(item.partition("=")[::2] for item in items)


def choose_tuning(settings: ServerSettings, earlier: Sequence[EarlierTest]) -> Tuning:
    """The usual settings, and any other that tells this test from the host's earlier ones.

    Without those others, a test after changing one would pass as a repeat. They are not added
    when a usual setting changed too, as a server derives some from those.
    """
    others = dict(settings.rest)

    def has_same_usual(test: EarlierTest) -> bool:
        known = test.others
        return tuple(item for item in test.tuning if item[0] not in known) == settings.tuning

    if not earlier:
        return settings.tuning
    for test in earlier:
        if has_same_usual(test) and not changed_others(settings, test):
            return test.tuning
    alike = [test for test in earlier if has_same_usual(test)]
    basis = (alike or earlier)[-1]
    names = {name for name, _ in basis.tuning if name in others}
    names.update(changed_others(settings, basis) if alike else ())
    return merge_tuning(settings.tuning, tuple((name, others[name]) for name in names))


def changed_others(settings: ServerSettings, test: EarlierTest) -> list[str]:
    before = test.others
    return [name for name, value in settings.rest if before.get(name, value) != value]


class Recording:
    def __init__(
        self,
        request: Request,
        ran: Workload,
        settings: ServerSettings,
        warned: Sequence[str] = (),
        title: str = SOURCE,
    ) -> None:
        self.started = datetime.now()
        self.runs: dict[str, Run] = {}
        """By identity."""
        self._request, self._ran, self._settings, self._warned = request, ran, settings, warned
        self._title, self._id = title, secrets.token_hex(4)

    def add(self, step: StepResult, flags: Iterable[str]) -> Run:
        number = len(self.runs) + 1
        name = f"{self._title} {self.started:%Y-%m-%d %H.%M.%S}"
        source = Source(name, number, "\n".join(self._excerpt(number, step)))
        reading = step_reading(step, source, self._request.host, self._ran, self._settings, flags)
        runs, _ = Labeller(()).runs([reading], lambda _: Labels())
        self.runs |= runs
        return next(iter(runs.values()))

    def warnings(self) -> Iterator[str]:
        bound = [f"{run.connections:,}" for run in self.runs.values() if CLIENT_BOUND in run.flags]
        if bound:
            yield (
                f"At {listing(bound)} connections the generator's CPU set the pace, so the server "
                "may do more. Test from a computer with more cores."
            )

    def _excerpt(self, number: int, step: StepResult) -> Iterator[str]:
        """Never the address or the user's SQL: either may hold a secret."""
        request = self._request
        yield f"{self._title} {self._id}, started {self.started:%Y-%m-%d %H:%M:%S}, step {number}"
        yield from step_lines(step, request.warm_up, self._ran, self._settings)
        if request.via:
            yield f"load sent from: {count(len(request.via), 'machine')}, through SSH"
        yield from (f"warning: {each}" for each in self._warned)
        yield _OTHERS + " ".join(f"{name}={value}" for name, value in self._settings.rest)
