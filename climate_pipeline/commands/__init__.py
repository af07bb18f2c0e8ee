"""What the commands do. They are imported on use, so that `--help` answers at once."""
