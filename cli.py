"""Runs navbake's command line from a checkout."""

from navbake.commands.main import run

if __name__ == "__main__":
    run()
