"""Capabilities beside the core. None imports another, except that any may ask for a decision."""
