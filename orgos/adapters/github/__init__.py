"""GitHub: builds and merges of the tasks' pull requests, by polling."""
