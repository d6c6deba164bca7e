"""What all trained models share: their kind of file, and their use of threads."""
