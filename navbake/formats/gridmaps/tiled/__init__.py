"""Maps of the Tiled editor, as XML or JSON."""
