"""pgbench: its workloads, its commands, its log, and a step as it runs."""
