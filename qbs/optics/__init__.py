"""Light sources, interferometers and noise."""
