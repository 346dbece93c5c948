"""Phase 3: finds the exact segments where walkable ground ends, at walls and ledges."""
