"""`python -m palace_gym` is the `palace` command."""

from palace_gym.cli.main import main

if __name__ == "__main__":
    main()
