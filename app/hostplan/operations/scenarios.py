"""Saved, named demands. Each edit is one undoable step."""

from collections.abc import Sequence

from hostplan.errors import HostplanError
from hostplan.library.changes import Change
from hostplan.library.saved import Scenario, put_scenario, read_scenarios, remove_scenario
from hostplan.operations.contents import Contents
from hostplan.operations.planning import complete_name, study_for
from hostplan.operations.workspace import Workspace
from hostplan_models.records import Demand

EXAMPLE_OPENING = "An invented shop"
_LONGEST_NAME = 60


def save_scenario(
    workspace: Workspace, name: str, demand: Demand, *, is_default: bool = False
) -> str:
    """Save a new scenario, or over the one with this name, and return the name as stored.

    The workload is stored in full, so that later imports cannot change which one is meant.
    """
    name = free_name(name, ())
    if (contents := workspace.contents()).studies or not demand.load.busy:
        demand = demand.changed(workload=study_for(contents, demand).workload)
    with workspace.change(f"Save scenario “{name}”") as change:
        old = _called(name, read_scenarios(change.db)) or Scenario(name, demand)
        put_scenario(change, old._replace(demand=demand))
        if is_default:
            _mark_default(change, old.name)
    return old.name


def copy_scenario(workspace: Workspace, name: str, new_name: str) -> None:
    with workspace.change(f"Copy scenario “{name}”") as change:
        scenarios = read_scenarios(change.db)
        demand = _existing(name, scenarios).demand
        put_scenario(change, Scenario(free_name(new_name, scenarios), demand))


def rename_scenario(workspace: Workspace, name: str, new_name: str) -> None:
    with workspace.change(f"Rename scenario “{name}”") as change:
        scenarios = read_scenarios(change.db)
        old = _existing(name, scenarios)
        new = old._replace(name=free_name(new_name, [s for s in scenarios if s != old]))
        if new != old:
            remove_scenario(change, old.name)
            put_scenario(change, new)


def delete_scenario(workspace: Workspace, name: str) -> None:
    with workspace.change(f"Delete scenario “{name}”") as change:
        remove_scenario(change, _existing(name, read_scenarios(change.db)).name)


def make_default(workspace: Workspace, name: str) -> None:
    """With an empty name, no scenario is the default."""
    step = f"Make “{name}” the default scenario" if name else "Clear the default scenario"
    with workspace.change(step) as change:
        _mark_default(change, name)


def free_name(name: str, taken: Sequence[Scenario]) -> str:
    """The name as it would be stored. Names that differ only in letter case are one."""
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise HostplanError(f"A scenario needs a name of 1 to {_LONGEST_NAME} characters.")
    if other := _called(name, taken):
        raise HostplanError(f"There is a scenario “{other.name}” already. Choose another name.")
    return name


def find_scenario(contents: Contents, name: str) -> Scenario:
    by_name = {scenario.name: scenario for scenario in contents.scenarios}
    return by_name[complete_name(name, by_name, "scenario")]


def default_demand(contents: Contents) -> Demand:
    return next((s.demand for s in contents.scenarios if s.is_default), Demand())


def opening_scenario(scenarios: Sequence[Scenario], *, is_example: bool) -> Scenario | None:
    """What the window shows first.

    The example opens on a finished plan. That is not its default, since a command's options add
    to the default, and would inherit a server and a load that nobody asked for.
    """
    if is_example:
        return _called(EXAMPLE_OPENING, scenarios)
    return next((scenario for scenario in scenarios if scenario.is_default), None)


def opening_demand(contents: Contents) -> Demand:
    scenario = opening_scenario(contents.scenarios, is_example=contents.is_example)
    return scenario.demand if scenario else Demand()


def _mark_default(change: Change, name: str) -> None:
    scenarios = read_scenarios(change.db)
    chosen = _existing(name, scenarios) if name else None
    for scenario in scenarios:
        if scenario.is_default != (scenario is chosen):
            put_scenario(change, scenario._replace(is_default=scenario is chosen))


def _called(name: str, scenarios: Sequence[Scenario]) -> Scenario | None:
    return next((s for s in scenarios if s.name.casefold() == name.casefold()), None)


def _existing(name: str, scenarios: Sequence[Scenario]) -> Scenario:
    """An edit takes a whole name, so that a slip cannot reach another scenario."""
    if scenario := _called(name, scenarios):
        return scenario
    meant = complete_name(name, (s.name for s in scenarios), "scenario")
    raise HostplanError(f"To change a scenario, give its whole name: “{meant}”.")
