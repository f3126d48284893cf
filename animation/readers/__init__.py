"""Animation files, read as they are stored. `formats.read_clip` picks the reader."""
