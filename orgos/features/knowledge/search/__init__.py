"""A search engine over plain documents. It knows nothing of companies, layers or files.

A document is cut into *parts*, which are the rows of the index, and a part into *passages*, which are embedded.
A *term* is a word after folding and stemming. A *stamp* is a number that changes when a file does.
Start at `rank.py` for a search, and at `index.py` for indexing.
"""
