"""Maps of the Tiled editor, as XML or JSON. A gid is Tiled's global tile id; 0 is no tile."""
