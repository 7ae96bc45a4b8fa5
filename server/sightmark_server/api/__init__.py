"""The HTTP API: thin routes over the service, and what guards them. `serving.serve` starts it."""
