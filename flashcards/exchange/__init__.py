"""One reader or writer per file format, to and from the plain records in `records`."""
