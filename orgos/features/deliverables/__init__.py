"""Work is handed over as a whole document, and judged by a checklist before anyone has to read it."""
