"""The NavigationMesh resource of Godot 4 and 3, as text."""
