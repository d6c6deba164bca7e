from topicrawl.pages.page import extract
