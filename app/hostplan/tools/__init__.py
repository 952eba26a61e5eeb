"""What Hostplan knows of each benchmark tool, for the importer, the live test and the advice.

Worker processes import this package, so it loads nothing itself.
"""
