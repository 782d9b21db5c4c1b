"""The API that is awaited. `commyard.blocking` is its twin."""
