"""Jobs, their slots and runs: deciding what is due, and journalling it. Nothing is launched here."""
