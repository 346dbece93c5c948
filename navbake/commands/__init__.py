"""The command line: parsing and printing. Heavy modules load only once a command runs, so `--help` is quick."""
