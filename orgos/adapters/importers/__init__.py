"""`orgos import`.

`sources` tells which format a path holds, and that format's reader gives a `Bundle`. `placing` finds each thing's
place in the company, as a `Plan`, and `importing` writes the plan's files.
"""

IMPORTS_FOLDER = "company/imports"
