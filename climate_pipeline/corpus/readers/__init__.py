"""Turns the files that researchers have into posts, one module per format."""
