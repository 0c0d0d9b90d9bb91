"""Second moments from batches. Serial, Dask and GPU runs only schedule the same accumulator."""
