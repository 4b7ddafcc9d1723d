"""Reading and writing plain files safely. Nothing here knows what a company is."""
