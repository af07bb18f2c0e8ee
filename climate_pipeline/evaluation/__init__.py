"""Metrics, intervals, model choice and model cards."""
