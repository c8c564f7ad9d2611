"""The command line: one module per command, each importing the library only when it runs."""
