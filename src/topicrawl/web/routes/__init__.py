"""One module for each part of the app, with its screens, its JSON routes and its actions."""
