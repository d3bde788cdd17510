"""How likely an event is to serve as a landmark, after Horvitz et al. No Django."""
