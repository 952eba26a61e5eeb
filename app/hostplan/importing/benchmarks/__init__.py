"""Benchmark results that are no tool's log: tables of runs, and what a campaign reports."""
