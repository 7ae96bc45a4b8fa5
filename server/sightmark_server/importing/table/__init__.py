"""Reading `landmarks.csv`, as people and spreadsheets really save it."""
