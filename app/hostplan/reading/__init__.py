"""What every parser builds on: the text of a file, the lines of a log, and what it returns."""
