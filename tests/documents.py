"""Small STL, PLY and COLLADA files. The L has an area of 3 and faces up, along y; a fan of it would cover 4."""

import struct

L_SHAPE = [(2, 0, 1), (2, 0, 0), (0, 0, 0), (0, 0, 2), (1, 0, 2), (1, 0, 1)]

STL = """solid Ramp
facet normal 0 1 0
outer loop
vertex 0 0 0
vertex 0 0 1.5
vertex 2 0 0
endloop
endfacet
endsolid Ramp
"""

COLLADA = f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="1"/><up_axis>Y_UP</up_axis></asset>
<library_images><image id="photo"><init_from>gone.png</init_from></image></library_images>
<library_materials><material id="m" name="Mud"><instance_effect url="#gone"/></material></library_materials>
<library_geometries><geometry id="g" name="Ell"><mesh>
<source id="p"><float_array id="a" count="18">{" ".join(str(value) for row in L_SHAPE for value in row)}</float_array>
<technique_common><accessor source="#a" count="6" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polylist count="1" material="slot"><input semantic="VERTEX" source="#v" offset="0"/>
<vcount>6</vcount><p>0 1 2 3 4 5</p></polylist>
</mesh></geometry></library_geometries>
<library_nodes><node id="tile" name="Tile"><scale>-1 1 1</scale><instance_geometry url="#g"><bind_material>
<technique_common><instance_material symbol="slot" target="#m"/></technique_common>
</bind_material></instance_geometry></node></library_nodes>
<library_visual_scenes><visual_scene id="s">
<node name="Yard"><translate>0 5 0</translate><instance_node url="#tile"/></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene>
</COLLADA>
"""


def ply(faces, kind="ascii"):
    """The vertices of the L, with these faces."""
    header = (
        f"ply\nformat {kind} 1.0\ncomment caf\xe9\nelement vertex 6\nproperty float x\nproperty float y\n"
        f"property float z\nelement face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode("cp1252")
    if kind == "ascii":
        rows = [*L_SHAPE, *((len(face), *face) for face in faces)]
        return header + "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()
    order = ">" if "big" in kind else "<"
    rows = [struct.pack(f"{order}3f", *row) for row in L_SHAPE]
    return header + b"".join(rows + [struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces])
