"""One module a page. Its `read_page` gathers the variables of its template, which its `_Values` lists."""
