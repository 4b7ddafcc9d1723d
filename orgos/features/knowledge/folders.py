"""Where knowledge is kept, from the company's root. It imports nothing, so any feature can afford it."""

INBOX = "company/inbox"
LIBRARY = "company/library"
KERNEL = "company/kernel"
SEALED = "company/sealed"  # the kernel's approved texts
MEMORY = "company/memory"  # a folder for each role
