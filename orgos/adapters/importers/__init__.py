"""`orgos import`: a reader for each outside format gives a `Bundle`, and `plan` finds its place in the company."""

SHELF = "company/imports"
