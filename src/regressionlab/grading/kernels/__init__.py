"""Where submitted code runs.

The grader's `client` asks a `launcher` process to fork a `kernel`, which enters `confinement`.
A launcher is a fresh Python: it never holds a master, the seed, or the grader's environment.
"""
