"""What the topic is, which pages are about it, and which links lead there."""
