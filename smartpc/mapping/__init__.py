"""The object map: one entry for each physical object, in a frame that stays still."""
