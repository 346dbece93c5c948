"""Phase 5: sorts the eroded spans into layers, and traces the contours of each."""
