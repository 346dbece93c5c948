"""`python -m navbake`."""

from navbake.commands.main import run

if __name__ == "__main__":
    run()
