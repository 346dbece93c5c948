"""Phase 4: erodes the spans by the agent's radius, measured from the boundary segments."""
