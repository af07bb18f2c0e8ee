"""Entities, sentiment, emotions, embeddings and the reply graph."""
