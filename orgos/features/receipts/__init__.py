"""What each run did, and taking it back: receipts, `orgos runs undo`, and the report of unusual runs.

Around a run      captures.py, through folders.py, index.py and store.py, with commits.py and permissions.py
Its receipt       receipt.py joins the journal's part (trail.py) to the files' (changes.py), and showing.py words it
Its undo          undo.py has each plan_*.py add to one plan, and restoring.py changes the files
"""

# In `.orgos/`, from the start of an undo until its files are changed. Every writing command looks for it.
PENDING_UNDO = "undoing.json"
