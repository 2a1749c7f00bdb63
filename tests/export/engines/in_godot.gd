# Run by in_godot.py, in a project that holds the exported files. It saves what Godot makes of them.
extends SceneTree


func _initialize() -> void:
	await process_frame
	await call(OS.get_cmdline_user_args()[0])
	quit()


func draw_shader() -> void:
	var job = read_json("job.json")
	var viewport := SubViewport.new()
	viewport.size = Vector2i(job.side, job.side)
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.set_orthogonal(1, 0.1, 2)
	camera.position.z = 1
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var quad := MeshInstance3D.new()
	quad.mesh = QuadMesh.new()
	for node in [camera, quad, DirectionalLight3D.new()]:
		viewport.add_child(node)
	root.add_child(viewport)

	for name in ["example", "color", "normal"]:
		var material := ShaderMaterial.new()
		material.shader = load("res://%s.gdshader" % name)
		for map in ["color_map", "normal_map"]:
			var image := Image.load_from_file(map + ".png")
			image.generate_mipmaps()
			material.set_shader_parameter(map, ImageTexture.create_from_image(image))
		quad.material_override = material
		for frame in 2:
			await RenderingServer.frame_post_draw
		viewport.get_texture().get_image().save_png(name + ".png")


# Builds a collision shape from the RAW heights, and drops a ray on it at each of the job's places.
func probe_terrain() -> void:
	var figures = read_json("export/terrain.json").import
	var low: float = figures["R 16 Range"][0]
	var high: float = figures["R 16 Range"][1]
	var spacing: float = figures["Vertex Spacing"]
	var shape := HeightMapShape3D.new()
	shape.map_width = figures["R 16 Size"][0]
	shape.map_depth = figures["R 16 Size"][1]
	var file := FileAccess.open("export/heightmap.r16", FileAccess.READ)
	var heights := PackedFloat32Array()
	for post in shape.map_width * shape.map_depth:
		heights.append(lerpf(low, high, file.get_16() / 65535.0) / spacing)
	shape.map_data = heights
	var collision := CollisionShape3D.new()
	collision.shape = shape
	collision.scale = Vector3.ONE * spacing
	var body := StaticBody3D.new()
	body.add_child(collision)
	root.add_child(body)
	await physics_frame

	var found := []
	for place in read_json("job.json").places:
		var foot: Vector3 = Vector3.RIGHT * place[0] + Vector3.FORWARD * place[1]
		var ray := PhysicsRayQueryParameters3D.create(foot + Vector3.UP * (high + 1), foot + Vector3.UP * (low - 1))
		found.append(body.get_world_3d().direct_space_state.intersect_ray(ray).position.y)
	write_json("found.json", found)


func load_images() -> void:
	var found := {}
	for name in read_json("job.json").images:
		var image := Image.load_from_file(name)
		found[name] = {
			"size": [image.get_width(), image.get_height()],
			"is_float_red": image.get_format() == Image.FORMAT_RF,
			"uses_alpha": image.detect_used_channels() in [Image.USED_CHANNELS_RGBA, Image.USED_CHANNELS_LA],
			"data": Marshalls.raw_to_base64(image.get_data()),
		}
	write_json("found.json", found)


func read_json(name: String) -> Variant:
	return JSON.parse_string(FileAccess.get_file_as_string(name))


func write_json(name: String, value: Variant) -> void:
	FileAccess.open(name, FileAccess.WRITE).store_string(JSON.stringify(value))
