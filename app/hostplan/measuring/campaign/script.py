"""A campaign as one POSIX script, for a machine that Hostplan cannot reach."""

import json
import shlex

from hostplan.errors import HostplanError
from hostplan.importing.benchmarks.campaign import HEADING
from hostplan.measuring.campaign.request import (
    CampaignRequest,
    checked_campaign,
    counts_of,
    family_of,
    tool_of,
    variants,
    workload_of,
)
from hostplan.measuring.campaign.shell import (
    assignments,
    functions,
    own_login,
    sample_interval_s,
    start_command,
    work_of,
)
from hostplan.measuring.servers.probes import POSTGRESQL_SETTINGS
from hostplan.measuring.sweep import FEWEST_STEPS, REAL_GAIN
from hostplan.tools.tool import Step, shell_line
from hostplan_models.records.runs import tuning_text

_LOGIN_S = 0.005
"""Allowed for each connection to a socket."""
_OPENING = """#!/bin/sh
# Benchmarks this machine with a throw-away database server, which it removes at the end.
# Usage: sh SCRIPT [--yes] [RESULT]. Then import RESULT, by default hostplan-result.txt.
"""

_STEPS = r"""
step() {
  say step "$1"
  : >sending
  { sleep "$warm_up"; while [ -e sending ]; do sample; sleep "$every"; done; } &
  (cd "$load_folder" && rm -f log.* && send "$1") >output 2>&1
  status=$?
  rm sending
  wait $!
  sed 's/^/| /' output
  [ $status = 0 ] || { say failed "in its last step, where $tool gave up."; return 1; }
  echo done
  set -- "$1" $(rate_and_p95 <output)
  rate=$2
  echo "Connections: $1, transactions a second: $rate" >&2
  awk -v p95="$3" -v most="$ceiling" 'BEGIN { exit p95 > most }'
}

is_past_knee() {
  [ -n "$stops_at_knee" ] && echo "$rates" | awk -v fewest="$fewest" -v gain="$gain" '{
    for (i = 1; i <= NF - 2; i++) if ($i > best) best = $i
    exit !(NF >= fewest && $NF < gain * best && $(NF - 1) < gain * best) }'
}

sweep() {
  say sweep "$1"
  echo "$variables" | sql | sed 's/^/variable /'
  rates=
  for connections in $counts; do
    step "$connections" || break
    rates="$rates $rate"
    is_past_knee && break
  done
  stop_server
}

[ "$1" = --yes ] && agreed=y && shift || agreed=
result=${1:-hostplan-result.txt}
case $result in /*) ;; *) result=$PWD/$result ;; esac
[ -e "$result" ] && fail "$result exists. Name another file." >&2
found=$(survey) || { printf '%s\n' "$found" >&2; exit 1; }
survey >/dev/null
[ -z "$packages" ] || echo "This installs$packages, which will stay." >&2
printf '%s\n' "This starts $engine in a new folder in $disk, and loads it to its limit" \
  "for about $minutes min at most. It then removes the server and its folder." >&2
[ -n "$agreed" ] || { printf 'Start? [y/N] ' >&2; read -r agreed; }
case $agreed in [yY]*) ;; *) exit 1 ;; esac
exec >"$result"
fail() { printf '%s\n' "failed $*"; printf '%s\n' "Failed: $*" >&2; exit 1; }
printf '%s\n' "$heading" "host $host" "workload $workload" "tool $tool" "warm_up $warm_up" \
  "seconds $seconds" "$found"
install_packages
"""


def campaign_script(request: CampaignRequest) -> str:
    request = checked_campaign(request)
    if request.via or len(request.hosts) > 1:
        raise HostplanError("A script runs on one machine. Give one --host at most, and no --via.")
    text = _OPENING + _inputs(request) + functions(request) + _sending(request) + _STEPS
    for settings in variants(request):
        text += assignments(asked=tuning_text(settings))
        text += f'{start_command(request, settings)}\nsweep "$asked"\n'
    return text + "echo finished\nprintf '%s\\n' \"Import $result into Hostplan.\" >&2\n"


def _sending(request: CampaignRequest) -> str:
    """The commands that Hostplan would send through SSH."""
    tool, work, login = tool_of(request), work_of(request), own_login(family_of(request))
    step = Step(0, request.warm_up, request.seconds, None, _LOGIN_S)
    commands = {
        n: tool.command(work, login, step._replace(connections=n)) for n in counts_of(request)
    }
    first = next(iter(commands.values()))
    return "\n".join(
        [
            "send() {",
            *(f"printf %s {shlex.quote(text)} >{name}" for name, text in first.files.items()),
            "case $1 in",
            *(f"  {n}) {shell_line(command.words)} ;;" for n, command in commands.items()),
            "esac || return",
            first.afterwards,
            f"}}\nrate_and_p95() {{\n  {tool.rate_and_p95}\n}}\n",
        ]
    )


def _inputs(request: CampaignRequest) -> str:
    ran, counts = workload_of(request), counts_of(request)
    seconds = len(variants(request)) * len(counts) * (request.warm_up + request.seconds)
    is_postgresql = family_of(request) == "postgresql"
    return assignments(
        heading=HEADING,
        host="".join(request.hosts).strip(),
        workload=json.dumps([ran.name, ran.title, ran.tool, ran.script, ran.parameters]),
        variables=POSTGRESQL_SETTINGS if is_postgresql else "SHOW GLOBAL VARIABLES",
        counts=" ".join(map(str, counts)),
        stops_at_knee="" if request.connections else "yes",
        fewest=FEWEST_STEPS,
        gain=REAL_GAIN,
        warm_up=int(request.warm_up),
        seconds=int(request.seconds),
        every=sample_interval_s(request),
        ceiling=request.latency_ceiling_ms,
        minutes=int(-(-seconds // 60)),
    )
