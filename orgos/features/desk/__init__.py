"""The founder's desk: short numbers for the queue, answers, delegation and the attention report."""
