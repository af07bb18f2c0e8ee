"""ClimateSent-GAT, SIMS, the encoder and the baselines, with one training loop."""
