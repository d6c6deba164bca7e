"""`python -m topicrawl`."""

from topicrawl.cli.main import main

main()
