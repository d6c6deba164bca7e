"""Fetchers and readers on the workers of a Dask cluster."""
