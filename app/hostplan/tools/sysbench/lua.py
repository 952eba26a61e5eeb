"""The script that sysbench runs: Hostplan's transactions or one of its own, and how it connects."""

import json

from hostplan.tools.tool import CONNECTED, GO_FILE, MysqlTls, Work
from hostplan.tools.transactions import Between, Plus, Script, Value

FAILED = "failed"
"""Starts the line with a thread's first error."""
RELEASED = "released"
"""Starts the line with the CPU seconds that connecting took."""

# The hooks run on several threads, so each line is one write.
_OPENING = """
local ffi = require("ffi")
local function say(...) io.write(table.concat({...}, " ") .. "\\n") end
"""
_OWN = f"""
function open() return sysbench.sql.driver():connect() end
function thread_init() connection = open() end
function thread_done() connection:disconnect() end

function sysbench.hooks.sql_error_ignorable(e)
  local is_lost = (e.sql_errno >= 2000 and e.sql_errno < 3000) or e.sql_errno == 1927
    or e.sql_state:match("^08") or e.sql_state:match("^57P")
  return not is_lost
end

function sysbench.hooks.before_restart_event(e)
  if not has_failed then say("{FAILED}", e.sql_errmsg) end
  has_failed = true
  connection:query("ROLLBACK")
end
"""
# sysbench starts its clock once every thread is set up, so one that waits holds them all.
_HOLD = f"""
local connect = thread_init
ffi.cdef("int usleep(unsigned int);")

function thread_init(id)
  connect(id)
  say("{CONNECTED}")
  while id == 0 and not io.open("{GO_FILE}") do ffi.C.usleep(5000) end
  if id == 0 then say("{RELEASED}", os.clock()) end
end
"""
# sysbench's own TLS needs a client certificate, and checks no name. So this calls the client
# library that it is linked with. The numbers are those of `enum mysql_option` in each mysql.h.
# MariaDB's library goes on without TLS if the server offers none, unless it has a fingerprint.
_TLS = """
ffi.cdef[[
  void *mysql_init(void *);
  int mysql_options(void *, int, const void *);
  void *mysql_real_connect(void *, const char *, const char *, const char *, const char *,
    unsigned int, const char *, unsigned long);
  int mysql_real_query(void *, const char *, unsigned long);
  void *mysql_store_result(void *);
  void mysql_free_result(void *);
  void mysql_close(void *);
  unsigned int mysql_errno(void *);
  const char *mysql_error(void *);
  const char *mysql_sqlstate(void *);
  unsigned long mysql_get_client_version(void);
  int mariadb_get_infov(void *, int, void *, ...);
  void sb_counter_inc(int, int);
]]
local C = ffi.C
local MODES = {prefer = 3, require = 3, ["verify-ca"] = 4, ["verify-full"] = 5}

local function protect(link)
  local options
  if pcall(function() return C.mariadb_get_infov end) then
    options = {[38] = ffi.new("char[1]", 1), [7006] = tls.fingerprint, [26] = tls.cert_file,
      [25] = tls.key_file, [29] = tls.ciphers, [41] = tls.versions}
  elseif C.mysql_get_client_version() >= 80000 then
    options = {[35] = ffi.new("unsigned int[1]", MODES[tls.mode]), [21] = tls.ca_file,
      [20] = tls.cert_file, [19] = tls.key_file, [23] = tls.ciphers, [34] = tls.versions}
  else
    error("For TLS, sysbench needs MariaDB's client library, or that of MySQL 8 or later", 0)
  end
  for option, value in pairs(options) do
    if C.mysql_options(link, option, value) ~= 0 then error("A TLS option was refused", 0) end
  end
end

local function query(self, statement)
  if C.mysql_real_query(self.link, statement, #statement) == 0 then
    C.mysql_free_result(C.mysql_store_result(self.link))
  end
  local number = C.mysql_errno(self.link)
  if number == 0 then return end
  local e = {errcode = sysbench.error.RESTART_EVENT, sql_errno = number,
    sql_state = ffi.string(C.mysql_sqlstate(self.link)),
    sql_errmsg = ffi.string(C.mysql_error(self.link))}
  if not sysbench.hooks.sql_error_ignorable(e) then error(e.sql_errmsg, 0) end
  C.sb_counter_inc(sysbench.tid, C.SB_CNT_ERROR)
  error(e)
end

function open()
  sysbench.sql.driver()
  local link, opt = C.mysql_init(nil), sysbench.opt
  protect(link)
  if C.mysql_real_connect(link, opt.mysql_host[1], opt.mysql_user, os.getenv("MYSQL_PWD"),
    opt.mysql_db, tonumber(opt.mysql_port[1]), opt.mysql_socket[1], 0) == nil
  then error(ffi.string(C.mysql_error(link)), 0) end
  return {link = link, query = query, disconnect = function() C.mysql_close(link) end}
end
"""


def lua(work: Work, tls: MysqlTls | None, *, is_held: bool) -> str:
    """Only Hostplan's transactions go to a server that it did not start, and so can need TLS."""
    parts = [_OPENING]
    parts += (
        [_OWN, _event(work)] if isinstance(work, Script) else [f"require({_text(work.script)})"]
    )
    if tls:
        given = (f"{name} = {_text(value)}" for name, value in tls._asdict().items() if value)
        parts += [f"local tls = {{{', '.join(given)}}}", _TLS]
    return "\n".join([*parts, _HOLD * is_held])


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _event(script: Script) -> str:
    [transaction] = script.transactions
    lines = [f"v[{i + 1}] = {_drawn(value)}" for i, value in enumerate(transaction.values)]
    slots = [f'" .. v[{i + 1}] .. "' for i in range(len(transaction.values))]
    lines += [f"connection:query({_text(each).format(*slots)})" for each in transaction.statements]
    return "\n  ".join(["function event()", "local v = {}", *lines]) + "\nend"


def _drawn(value: Value) -> str:
    if isinstance(value, Between):
        return f"sysbench.rand.uniform({value.low}, {value.high})"
    if isinstance(value, Plus):
        return f"v[{value.position + 1}] + {value.amount}"
    return f'sysbench.rand.string("{"-".join(["#" * 11] * value.groups)}")'
