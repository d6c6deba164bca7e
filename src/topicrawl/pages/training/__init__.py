"""Trains block models: from labelled pages, and by co-training on unlabelled ones."""
