"""What a search reads of a city's photos: arrays, in memory or mapped from a file."""
