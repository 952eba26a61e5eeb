"""The POSIX shell functions of a campaign, the same through SSH and in an exported script.

They print the lines that `importing.benchmarks.campaign` reads.
"""

import shlex

from hostplan.measuring.campaign.request import CampaignRequest, family_of, server_options, tool_of
from hostplan.tools.tool import Login, Work, shell_line
from hostplan.tools.transactions import Family, standard_script, table_statements
from hostplan_models.records import Tuning

USER = DATABASE = "hostplan"
PORT = 5432
"""No port is opened. PostgreSQL only names its socket after one."""
LOAD_FOLDER = "disk/load"
"""Where a tool runs on the server's machine. `server` in it leads to the socket's folder."""
_TABLE = "hostplan_scratch"
_MAX_CONNECTIONS = 1200
"""Enough for the largest step, after the tenth that a test leaves free."""

_SURVEY = r"""
export LC_ALL=C
unset PGHOST PGHOSTADDR PGPORT PGSERVICE PGOPTIONS PGSSLMODE MYSQL_HOST MYSQL_PWD
fail() { printf '%s\n' "failed $*"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }
say() { printf '%s %s\n' "$1" "$2"; }

find_programs() {
  for bin in $(ls -dr /usr/lib/postgresql/*/bin /usr/pgsql-*/bin 2>/dev/null); do
    [ -x "$bin/postgres" ] && PATH=$PATH:$bin
  done
  PATH=$PATH:/usr/sbin:/sbin:/usr/libexec
  case $engine in
    postgresql) daemon=postgres client=psql others=initdb ;;
    mariadb) daemon=mariadbd client=mariadb others=mariadb-install-db ;;
    mysql) daemon=mysqld client=mysql others= ;;
  esac
  missing=
  for program in $daemon $client $others $tool; do
    has "$program" || missing="$missing $program"
  done
  if [ "$engine" = mysql ] && { ! has mysqld || mysqld --version | grep -qi mariadb; }; then
    fail "It has no MySQL, which Hostplan does not install. Install it, or choose mariadb."
  fi
}

find_packages() {
  packages= manager= elevate=
  [ -n "$missing" ] || return 0
  if has apt-get; then manager=apt-get; elif has dnf; then manager=dnf; fi
  for program in $missing; do
    case $manager:$program in
      "apt-get:$tool") wanted=$tool_for_apt ;;
      "dnf:$tool") wanted=$tool_for_dnf ;;
      apt-get:mariadb) wanted=mariadb-client-core ;;
      apt-get:mariadb*) wanted=mariadb-server-core ;;
      apt-get:postgres | apt-get:initdb) wanted=postgresql ;;
      dnf:mariadb*) wanted=mariadb-server ;;
      dnf:postgres | dnf:initdb) wanted=postgresql-server ;;
      ?*:psql) wanted=postgresql ;;
      *) fail "It lacks$missing. Install that, and try again." ;;
    esac
    # Such a package could replace or restart a server that is there.
    case $wanted in
      mariadb*) has mysqld && fail "It lacks$missing, and has a server. Use a bare machine." ;;
      postgres*) has postgres && fail "It lacks$missing. Install that, and try again." ;;
    esac
    case "$packages " in *" $wanted "*) ;; *) packages="$packages $wanted" ;; esac
  done
  [ "$(id -u)" = 0 ] && return
  sudo -n true 2>/dev/null || fail "It lacks$packages, and sudo needs a password. Install that."
  elevate='sudo -n'
}

find_disk() {
  if [ -n "$folder" ]; then set -- "$folder"; else set -- /var/tmp "$HOME" /tmp; fi
  for disk; do
    [ -d "$disk" ] && [ -w "$disk" ] || continue
    disk=$(cd "$disk" && pwd -P)
    case $(stat -f -c %T "$disk") in tmpfs | ramfs) ;; *) return ;; esac
  done
  fail "There is no writable folder on a real disk at $*. Name one with --folder."
}

survey() {
  find_programs; find_packages; find_disk
  memory_kib=$(awk '/^MemTotal:/ { print $2 }' /proc/meminfo)
  say vendor "$(cat /sys/devices/virtual/dmi/id/sys_vendor 2>/dev/null)"
  say product "$(cat /sys/devices/virtual/dmi/id/product_name 2>/dev/null)"
  say name "$(uname -n)"
  say arch "$(uname -m)"
  say cpu "$(lscpu 2>/dev/null | sed -n 's/^Model name: *//p' | head -n 1)"
  say threads "$(lscpu 2>/dev/null | sed -n 's/^Thread(s) per core: *//p')"
  cpus=$(getconf _NPROCESSORS_ONLN)
  say vcpus "$cpus"
  say memory_kib "$memory_kib"
  say disk "$disk"
  df -Pk "$disk" | awk 'END { print "device", $1; print "disk_kib", $2; print "free_kib", $4 }'
  say virtual "$(grep -c -m 1 -w hypervisor /proc/cpuinfo)"
  say packages "$packages"
  # A server that is already there keeps the memory that it has.
  free_kib=$(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo)
  if [ "$engine" = postgresql ]; then cache_kib=$((memory_kib / 4))
  else cache_kib=$((memory_kib * 5 / 8)); fi
  [ "$cache_kib" -le $((free_kib * 4 / 5)) ] || cache_kib=$((free_kib * 4 / 5))
  cache_mib=$((cache_kib / 1024))
  say cache_mib "$cache_mib"
}
"""

# Debian's MariaDB core packages have no service, and dnf enables none. Debian's PostgreSQL would
# make a cluster and start it. The subshell ignores signals, as half an install is worse than one.
_INSTALL = r"""
install_packages() {
  [ -n "$packages" ] || return 0
  said=$(
    exec 2>&1 </dev/null
    trap '' HUP INT TERM PIPE
    [ "$manager" = dnf ] && exec $elevate dnf install -y $packages
    apt="$elevate env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get -q"
    $apt update
    rules=/etc/postgresql-common/createcluster.d
    case $packages in *postgresql*)
      $elevate mkdir -p $rules
      echo 'create_main_cluster = false' | $elevate tee $rules/hostplan.conf
      [ -z "$(ls /etc/postgresql 2>/dev/null)" ] && is_first=1
    esac
    $apt install -y --no-install-recommends --no-remove --no-upgrade $packages
    status=$?
    case $packages in *postgresql*)
      $elevate rm -f $rules/hostplan.conf
      [ -n "$is_first" ] && has systemctl && $elevate systemctl disable --now postgresql
    esac
    exit $status
  ) || fail "Installing$packages failed: $(printf '%s\n' "$said" | tail -n 3 | tr '\n' ' ')"
  find_programs
  [ -z "$missing" ] || fail "It still lacks$missing after installing$packages."
}
"""

# The server has no port, and its socket is in a folder that only its owner can enter. Its paths
# all start at `$home`, since the engines' own scripts stumble over spaces and quotes. Its binary
# logs expire, so as not to fill the disk; MariaDB 11.4 would keep them until a replica had come.
_SERVER = r"""
clean_up='home=$1 data=$2 signal=$3
  runs() { grep -qs "^State:.[^Z]" "/proc/$1/status"; }
  while runs "$4"; do sleep 1; done
  if pid=$(cat "$home/server.pid") && grep -qsF "$home" "/proc/$pid/cmdline"; then
    kill -s "$signal" "$pid"
    n=0; while runs "$pid" && [ $((n += 1)) -lt 80 ]; do sleep 0.1; done
    runs "$pid" && kill -s KILL "$pid"
  fi
  n=0; until rm -rf "$data" "$home" || [ $((n += 1)) -gt 10 ]; do sleep 1; done'

stop_server() {
  [ -n "$home" ] && sh -c "$clean_up" sh "$home" "$data" "$signal" none >/dev/null 2>&1
  home=
  cd /
}

server_failed() {
  why=$(grep -iE 'error|fatal|denied' "$home/log" | head -n 2 | tr '\n' ' ')
  fail "The server did not start. ${why:-$(tail -n 2 "$home/log" | tr '\n' ' ')}"
}

sql() {
  if [ "$engine" = postgresql ]; then
    psql -XqAt -F ' ' -v ON_ERROR_STOP=1 -h "$home" -p "$port" -U "$user" -d "${1:-$database}"
  else
    $client --no-defaults -NB --socket="$home/socket" --user="$user" "${1:-$database}"
  fi
}

start_server() {
  home= owner= signal=KILL
  trap stop_server EXIT
  trap 'exit 1' HUP INT TERM PIPE
  data=$(mktemp -d "$disk/hostplan-data-XXXXXXXX") || fail "No folder could be made in $disk."
  home=$(mktemp -d /tmp/hostplan-server-XXXXXXXX) || { rmdir "$data"; fail "/tmp is full."; }
  [ "$engine" = postgresql ] && signal=QUIT
  # This one cleans up even after the shell was killed.
  (cd / && setsid sh -c "$clean_up" sh "$home" "$data" $signal $$ </dev/null >/dev/null 2>&1 &)
  say home "$home"
  ln -s "$data" "$home/disk"
  cd "$home" && mkdir "$load_folder" && ln -s "$home" "$load_folder/server" || exit
  if [ "$engine" = postgresql ]; then
    if [ "$(id -u)" = 0 ]; then
      chown nobody "$home" "$data"
      owner="setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups"
    fi
    $owner initdb -D "$home/disk/db" -U "$user" -A trust -E UTF8 --no-locale --no-sync \
      >log 2>&1 </dev/null || server_failed
    first=postgres
    set -- $owner postgres -D "$home/disk/db" -h '' -k "$home" -p "$port" \
      --shared_buffers="$cache_mib"MB --max_wal_size=4GB --max_connections="$most" "$@"
  else
    own="--no-defaults --datadir=$home/disk/db --tmpdir=$home/disk"
    [ "$(id -u)" = 0 ] && own="$own --user=root"
    if [ "$engine" = mysql ]; then
      mysqld $own --initialize-insecure
    else
      mariadb-install-db $own --skip-test-db
    fi >log 2>&1 </dev/null || server_failed
    printf '%s\n' "CREATE USER '$user'@'localhost';" "GRANT ALL ON *.* TO '$user'@'localhost';" \
      >first.sql
    first=mysql
    set -- $daemon $own --skip-networking --loose-mysqlx=OFF --socket="$home/socket" \
      --pid-file="$home/own.pid" --init-file="$home/first.sql" --max_connections="$most" \
      --innodb_buffer_pool_size="$cache_mib"M --innodb_log_file_size=1G \
      --loose-binlog_expire_logs_seconds=30 --loose-slave_connections_needed_for_purge=0 \
      --max_prepared_stmt_count=1048576 "$@"
  fi
  ulimit -n "$(ulimit -Hn)" 2>/dev/null
  setsid "$@" >log 2>&1 </dev/null &
  server=$! n=0
  echo $server >server.pid
  until echo "CREATE DATABASE $database" | sql $first >/dev/null 2>&1; do
    grep -qs '^State:.[^Z]' /proc/$server/status && [ $((n += 1)) -lt 600 ] || server_failed
    sleep 0.2
  done
}

rows_of_table() {
  printf '%s\n' "$create"
  awk -v rows="$rows" -v table="$table" -v q="'" '
    function digits(n,  text) {
      while (n--) text = text sprintf("%06d%05d", rand() * 1e6, rand() * 1e5) (n ? "-" : "")
      return q text q
    }
    BEGIN { for (id = 1; id <= rows; id++) {
      if (id % 2000 == 1) printf "INSERT INTO %s (id, k, c, pad) VALUES ", table
      printf "(%d,%d,%s,%s)", id, 1 + rand() * rows, digits(10), digits(5)
      print (id % 2000 && id < rows ? "," : ";")
    } }'
  printf '%s\n' "$analyse"
}

load_data() {
  said=$(cd "$load_folder" && eval "$prepare" 2>&1 </dev/null) && return
  fail "The data was not loaded. $(printf '%s\n' "$said" | tail -n 2 | cut -c -200 | tr '\n' ' ')"
}

# Only whole devices count, as a partition or a bond would count the same work twice. What crosses
# a socket shows on no device: MySQL counts it, and PostgreSQL does not.
sample() {
  ticks=$(cat /proc/[0-9]*/stat 2>/dev/null |
    awk -v names="^[(]($senders)[)]\$" '$2 ~ names { n += $14 + $15 } END { printf "%.0f", n }')
  set -- /proc/uptime /proc/stat
  for device in /sys/block/*/device; do
    [ -e "$device" ] && set -- "$@" "${device%device}stat"
  done
  [ "$engine" = postgresql ] && [ -n "$via" ] && for device in /sys/class/net/*/device; do
    [ -e "$device" ] && set -- "$@" "${device%device}"statistics/[rt]x_bytes
  done
  bytes=$([ "$engine" = postgresql ] || echo "SHOW GLOBAL STATUS LIKE 'Bytes%'" | sql 2>/dev/null)
  printf '%s\n' "$bytes" | awk -v ticks="$ticks" '
    FILENAME == "/proc/uptime" { now = $1 }
    $1 == "cpu" { busy = $2 + $3 + $4 + $7 + $8 + $9; waiting = $6; all = busy + $5 + $6 }
    FILENAME ~ /^.sys.block/ { operations += $1 + $5; sectors += $3 + $7 }
    FILENAME ~ /rx_bytes$/ || $1 == "Bytes_received" { received += $NF }
    FILENAME ~ /tx_bytes$/ || $1 == "Bytes_sent" { sent += $NF }
    END { printf "sample %s %.0f %.0f %.0f %s %.0f %.0f %.0f %.0f\n",
      now, all, busy, waiting, ticks, operations, sectors, received, sent }' "$@" -
}
"""


def assignments(**values: object) -> str:
    return "".join(f"{name}={shlex.quote(str(value))}\n" for name, value in values.items())


def functions(request: CampaignRequest) -> str:
    """With `--via`, the machine's SSH server does the generator's part."""
    tool, family = tool_of(request), family_of(request)
    *create, analyse = table_statements(family, _TABLE, rows=0)
    prepare = "{ rows_of_table | sql; }"
    if request.repeated:
        prepare = shell_line(tool.prepare(request.repeated, own_login(family)))
    given = assignments(
        engine=request.engine,
        folder=request.folder,
        load_folder=LOAD_FOLDER,
        user=USER,
        database=DATABASE,
        port=PORT,
        most=_MAX_CONNECTIONS,
        tool=tool.name if request.repeated or not request.via else "",
        tool_for_apt=tool.packages["apt-get"],
        tool_for_dnf=tool.packages["dnf"],
        via="yes" * bool(request.via),
        senders="sshd.*" if request.via else tool.name,
        rows=request.rows,
        table=_TABLE,
        create="".join(f"{statement};" for statement in create),
        analyse=f"{analyse};",
        prepare=prepare,
    )
    return given + _SURVEY + _INSTALL + _SERVER


def work_of(request: CampaignRequest) -> Work:
    return request.repeated or standard_script(request.workload, _TABLE, request.rows)


def socket_in(family: Family, folder: str) -> str:
    """PostgreSQL's clients take the folder."""
    return folder if family == "postgresql" else f"{folder}/socket"


def own_login(family: Family) -> Login:
    """From `LOAD_FOLDER`. libpq takes only a path from the root."""
    socket = socket_in(family, "/proc/self/cwd/server")
    connection_string = f"host={socket} port={PORT} user={USER} dbname={DATABASE}"
    return Login(family, "", PORT, socket, USER, DATABASE, connection_string)


def start_command(request: CampaignRequest, settings: Tuning) -> str:
    return shlex.join(["start_server", *server_options(request, settings)]) + "\nload_data"


def sample_interval_s(request: CampaignRequest) -> float:
    """Sampling takes CPU, so it is no more frequent than a step needs."""
    return min(1.0, request.seconds / 10)
