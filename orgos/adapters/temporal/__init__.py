"""`engine: temporal`: schedulers hand each slot to Temporal, and workers on any machine run it."""
