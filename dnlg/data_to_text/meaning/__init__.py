"""Learns which words say which fact, so that noisy pairs and unfaithful drafts can be told apart."""
