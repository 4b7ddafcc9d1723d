"""A search engine over plain documents. It knows nothing of companies, layers or files."""
