"""The server: catalogue, index, ranking, boosting, HTTP, console and command line."""
