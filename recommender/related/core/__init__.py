"""The numbers behind related cards. Only `propagation` and the modules above it need scipy."""
