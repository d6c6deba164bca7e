"""Where fetching and reading run: on this machine, or on a Dask cluster."""
