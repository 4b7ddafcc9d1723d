"""`orgos doctor`: what surrounds a company's files. It changes nothing, and uses no network."""
