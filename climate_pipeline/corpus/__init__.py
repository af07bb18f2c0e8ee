"""Readers, the public corpora, the canonical tables and their splits."""
