"""Turns one response into one outcome: read, judged, de-duplicated and stored."""
