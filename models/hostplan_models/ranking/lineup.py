"""The hosts that a plan judges, with the evidence for each one's capacity."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

import numpy as np

from hostplan_models.arrays import Bools, Floats, Ints
from hostplan_models.forecast import Forecast, curve_notes
from hostplan_models.hostindex import HostColumns, HostIndex
from hostplan_models.model import WorkloadModel
from hostplan_models.pricing.costs import Purchase, Scope
from hostplan_models.pricing.market import Bills, Market
from hostplan_models.pricing.prices import Prices
from hostplan_models.ranking.baseline import differences, nearest
from hostplan_models.ranking.capacity import Capacities, OperatingPoint, best_loads, capacities
from hostplan_models.ranking.current import (
    CurrentHost,
    Processors,
    against_current,
    as_yardstick,
    by_specifications,
)
from hostplan_models.records import Code, Finding, Host, Refusal, Setup
from hostplan_models.records.demand import Software
from hostplan_models.settings import POOL, is_allowed, stakes

_CPU_BOUND = 0.7
_KEPT = 8
_MARKETS_KEPT, _RATIOS_KEPT = 256, 64


class Lineup:
    """Hosts without benchmarks. It keeps the bills and capacities that a new peak leaves alone."""

    forecast: Forecast | None = None
    has_only_short_runs = False

    def __init__(self, hosts: Mapping[str, Host], known: HostIndex, prices: Prices) -> None:
        self.hosts = HostColumns(list(hosts), list(hosts.values()))
        self.is_measured: Bools = np.zeros(len(hosts), bool)
        self.is_borrowed: Bools = np.zeros(len(hosts), bool)
        """Those of the measured hosts that ran only another workload."""
        self.most_connections: Floats = np.zeros(len(hosts))
        """That each host was measured with."""
        self._known, self._prices = known, prices
        self._market = lru_cache(_MARKETS_KEPT)(self._new_market)
        self.bills = lru_cache(2 * _KEPT)(self._new_bills)
        self._ratios = lru_cache(_RATIOS_KEPT)(lambda current: self.processors.ratios(current))

    @cached_property
    def processors(self) -> Processors:
        return Processors.of(self.hosts, self._known)

    def currency(self, current: Host | None) -> str:
        """That of the current host's prices, or the commonest among the measured hosts'."""
        return self._prices.commonest_currency([current]) if current else self._measured_currency

    @cached_property
    def _measured_currency(self) -> str:
        measured = np.flatnonzero(self.is_measured).tolist()
        return self._prices.commonest_currency(self.hosts.records[host] for host in measured)

    def setup(self, host: int, baseline: Setup) -> Setup:
        return baseline._replace(host=self.hosts.labels[host])

    def notes(self, host: int) -> tuple[Finding, ...]:
        return ()

    def misfits(self, asked: Software) -> dict[int, Finding]:
        """The measured hosts whose runs may not be used, and why."""
        return {}

    def correlation(self, hosts: Ints) -> Floats:
        """Of the errors of their capacities."""
        return self.processors.correlation(hosts)

    def relative_to(
        self, current: CurrentHost, busy: float, point: OperatingPoint
    ) -> tuple[Capacities, float]:
        """With the current host's own capacity, of which its load is a share."""
        if not current.host.vcpus:
            raise Refusal(Code.UNKNOWN_VCPUS, current.label)
        own = self.hosts.place_of_key[current.host.key]
        return by_specifications(self._ratios(own), own, current, busy, point.share_per_host), 1.0

    def _new_market(self, scope: Scope) -> Market:
        return Market(self._prices.book(scope.shelves), self.hosts, scope)

    def _new_bills(self, purchase: Purchase) -> Bills:
        return Bills(self._market(purchase.scope), purchase)


class MeasuredLineup(Lineup):
    """The measured hosts for one baseline, and others to estimate from them."""

    forecast: Forecast

    def __init__(
        self,
        model: WorkloadModel,
        baseline: Setup,
        others: Iterable[Host],
        sidelined: Iterable[Setup],
        prices: Prices,
    ) -> None:
        """`sidelined` are the workload's setups of other software, which the model has not seen."""
        self.model, self._baseline, known = model, baseline, model.known_hosts
        by_host = defaultdict(list)
        for setup in model.setups:
            by_host[setup.host].append(setup)
        self._sidelined = {setup.host: setup for setup in sidelined if setup.host not in by_host}
        named = {known.label(host): host for host in others}
        named |= {label: known.resolve(label) for label in self._sidelined}
        hosts = model.hosts | {name: named[name] for name in sorted(named) if name not in by_host}
        super().__init__(hosts, known, prices)
        setups = [
            nearest(by_host[name], baseline) if name in by_host else baseline._replace(host=name)
            for name in hosts
        ]
        self.forecast = Forecast(model, setups)
        self.is_measured = self.forecast.rows >= 0
        self.is_borrowed = self.is_measured & model.points.is_borrowed[self.forecast.rows]
        most = model.points.connections[model.points.last[self.forecast.rows]]
        self.most_connections = np.where(self.is_measured & ~self.is_borrowed, most, 0)
        self.has_only_short_runs = bool(model.points.is_short.all())
        self._best = best_loads(self.forecast)
        self._least_memory = min((h.memory_gib or 0 for h in model.hosts.values()), default=0)
        self._has_managed = any(host.is_managed for host in model.hosts.values())
        self.capacities = lru_cache(_KEPT)(self._capacities)
        self._anchored = lru_cache(_KEPT)(self._relative_to)
        self._misfits = lru_cache(_KEPT)(self._find_misfits)

    def setup(self, host: int, baseline: Setup) -> Setup:
        return self.forecast.setups[host]

    def notes(self, host: int) -> tuple[Finding, ...]:
        if (row := int(self.forecast.rows[host])) >= 0:
            unlike = differences(self.model.setups[row], self._baseline)
            stated, notes = unlike, []
            if self.model.points.is_from_campaign[row]:
                # It states all its main settings, but no cache where that was sized to the memory.
                stated = [
                    one for one in unlike if one[2] and (one[1] or not POOL.fullmatch(one[0]))
                ]
                notes += [Finding.of(Code.THROW_AWAY_SERVER)] * (stated != unlike)
            notes += [Finding.of(Code.MEASURED_OTHERWISE, *difference) for difference in stated]
            return *notes, *curve_notes(self.model, row)
        record, notes = self.hosts.records[host], []
        if record.memory_gib and record.memory_gib < self._least_memory:
            code = Code.LESS_MEMORY_THAN_MEASURED
            notes.append(Finding(code, needed=self._least_memory, available=record.memory_gib))
        if record.is_managed and not self._has_managed:
            notes.append(Finding.of(Code.FROM_PLAIN_HARDWARE))
        return tuple(notes)

    def misfits(self, asked: Software) -> dict[int, Finding]:
        return self._misfits(asked)

    def correlation(self, hosts: Ints) -> Floats:
        return self.forecast.correlation(hosts)

    def relative_to(
        self, current: CurrentHost, busy: float, point: OperatingPoint
    ) -> tuple[Capacities, float]:
        if self.has_only_short_runs and current.host.vcpus:
            raise Refusal(Code.SHORT_RUNS)
        return self._anchored(self.hosts.place_of_key[current.host.key], point)

    def _find_misfits(self, asked: Software) -> dict[int, Finding]:
        measured = np.flatnonzero(self.is_measured).tolist()
        found = {host: self._misfit(host, asked) for host in measured}
        for label, setup in self._sidelined.items():
            if self.forecast.kinds[host := self.hosts.place_of_label[label.casefold()]] is None:
                found[host] = Finding.of(Code.OTHER_SOFTWARE, setup=setup, baseline=self._baseline)
        return {host: finding for host, finding in found.items() if finding}

    def _misfit(self, host: int, asked: Software) -> Finding | None:
        record, setup = self.hosts.records[host], self.forecast.setups[host]
        if not record.provider and len(meant := self._known.matches(record.id)) > 1:
            return Finding.of(Code.AMBIGUOUS_LABEL, *map(self._known.label, meant))
        own, wanted = dict(setup.tuning), dict(self._baseline.tuning)
        for name in sorted(asked.fixed_names):
            if name in own and own[name] != wanted.get(name):
                return Finding.of(Code.FIXED_SETTING, name, own[name])
        for name, stake in stakes(self._baseline, setup).items():
            if not is_allowed(stake, asked):
                return Finding.of(Code.GIVES_UP, name, own.get(name, ""), stake=stake)
        return None

    def _capacities(self, point: OperatingPoint) -> Capacities:
        return capacities(self.forecast, self._best, point)

    def _relative_to(self, current: int, point: OperatingPoint) -> tuple[Capacities, float]:
        unlimited = self.capacities(OperatingPoint(point.connections))
        ratios, twin = self._ratios(current), current
        if not unlimited.is_known[current]:
            # A burstable host has no curve. One with its CPU model and as many stands in for it.
            alike = ratios.is_in_family & (np.abs(ratios.value - 1) < 0.1) & unlimited.is_known
            twin = int((alike * (1 + self.is_measured)).argmax())
            if not alike[twin]:
                label = self.hosts.labels[current]
                raise Refusal(Code.UNANCHORED, label, workload=self._baseline.workload)
        process, limited = self.model.process, self.capacities(point)
        is_cpu_bound = not process or process.scaling.cpu_weight >= _CPU_BOUND
        # A yardstick that is only a lower bound would flatter every host that was fully loaded.
        is_cpu_bound &= not (self.is_measured[twin] and unlimited.at_least[twin])
        own = float(unlimited.value[twin]), float(unlimited.high[twin])
        others = against_current(limited, ratios, own, is_cpu_bound=is_cpu_bound)
        return as_yardstick(others, limited, current, twin), own[0]
