"""`orgos schema`: JSON Schemas, with which an editor completes and checks the files that people write."""
