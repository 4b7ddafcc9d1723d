"""Signals: their files, their life in the journal, inboxes, routing, and what roles do with them."""
