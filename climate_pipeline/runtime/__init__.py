"""Device and precision, batching, downloads, safe writes and the per-text cache."""
