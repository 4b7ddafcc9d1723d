"""Each page has `values(company, address)`, which reads what its template shows."""
