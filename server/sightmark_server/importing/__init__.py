"""From an operator's folder to a city: finding the photos, reading `landmarks.csv`, and extraction on all cores."""
