"""The founder's time off: their signals wait or go to a deputy, and one page gives the account of it."""
