"""The load generators: the built-in one, and sysbench or pgbench here or on other machines.

Worker processes import this package, so it loads nothing itself.
"""
