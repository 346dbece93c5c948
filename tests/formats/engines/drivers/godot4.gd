# For each FILE named in files.txt: reads pairs of points from FILE.pairs, and writes Godot's answers to FILE.answers.
# FILE.groups may name a group on each line, and then true or false: those nodes are switched first.
extends SceneTree


func _initialize():
	await physics_frame
	for file in lines("res://files.txt"):
		var node = instance_of(file)
		root.add_child(node)
		for line in lines(file + ".groups"):
			var group = line.rsplit(" ", true, 1)[0]
			var is_on = line.ends_with("true")
			node.get_tree().set_group(group, "enabled", is_on)
		for frame in 4:
			await physics_frame
		answer_all(file, root.find_world_3d().navigation_map)
		node.free()
	quit()


func instance_of(file):
	if file.ends_with(".tscn"):
		return load(file).instantiate()
	var region = NavigationRegion3D.new()
	region.navigation_mesh = load(file)
	return region


func answer_all(file, map):
	var out = FileAccess.open(file + ".answers", FileAccess.WRITE)
	for line in lines(file + ".pairs"):
		var ends = line.split_floats(" ")
		var start = Vector3(ends[0], ends[1], ends[2])
		var goal = Vector3(ends[3], ends[4], ends[5])
		var path = NavigationServer3D.map_get_path(map, start, goal, true)
		var snapped_goal = NavigationServer3D.map_get_path(map, goal, goal, true)[0]
		var reached = path.size() > 0 and path[-1].distance_to(snapped_goal) < 0.001
		var length = 0.0
		for corner in range(1, path.size()):
			length += ((path[corner] - path[corner - 1]) * Vector3(1, 0, 1)).length()
		var ground = NavigationServer3D.map_get_closest_point(map, start)
		var cost = NavigationServer3D.region_get_travel_cost(NavigationServer3D.map_get_closest_point_owner(map, start))
		out.store_line("%d %f %f %f %f %f" % [int(reached), length, ground.x, ground.y, ground.z, cost])
	out.close()


func lines(path):
	return FileAccess.get_file_as_string(path).split("\n", false) if FileAccess.file_exists(path) else []
