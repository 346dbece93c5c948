# For each FILE named in files.txt: reads pairs of points from FILE.pairs, and writes Godot's answers to FILE.answers.
extends SceneTree


func _init():
	for file in lines("res://files.txt"):
		answer_all(file)
	quit()


func answer_all(file):
	var navigation = Navigation.new()
	navigation.navmesh_add(load(file), Transform())
	var out = File.new()
	out.open(file + ".answers", File.WRITE)
	for line in lines(file + ".pairs"):
		var ends = line.split_floats(" ")
		var start = Vector3(ends[0], ends[1], ends[2])
		var goal = Vector3(ends[3], ends[4], ends[5])
		var path = navigation.get_simple_path(start, goal)
		var length = 0.0
		for corner in range(1, path.size()):
			length += ((path[corner] - path[corner - 1]) * Vector3(1, 0, 1)).length()
		var ground = navigation.get_closest_point(start)
		out.store_line("%d %f %f %f %f" % [int(path.size() > 0), length, ground.x, ground.y, ground.z])
	out.close()
	navigation.free()


func lines(path):
	var file = File.new()
	file.open(path, File.READ)
	return file.get_as_text().split("\n", false)
