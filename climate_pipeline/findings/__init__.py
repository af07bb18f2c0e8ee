"""What a study found: shares, entities, emotions, the network, and the report."""
