"""Meetings: roles talk in turn, and the chair makes work of what was said."""

FOLDER = "company/meetings"
WHY = "meeting"  # the `why` of a turn's run, and the `do` of a job that calls a meeting
