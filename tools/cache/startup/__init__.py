"""A watched process has this folder on its path, so Python starts it with sitecustomize.py."""
