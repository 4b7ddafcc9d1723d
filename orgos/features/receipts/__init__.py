"""What each run did, and taking it back: receipts, `orgos runs undo`, and the report of unusual runs."""
