"""Phase 2: rasterizes a tile into a heightfield, and keeps the spans that the agent can stand on."""
