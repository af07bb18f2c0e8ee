"""The Dagster wiring: assets, checks, resources and automation."""
