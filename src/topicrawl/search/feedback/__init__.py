"""What is learnt from searches, clicks and votes."""
