"""Builds small glTF documents."""

import base64
import json
import struct

import numpy as np

SQUARE = np.array([(0, 0, 0), (0, 0, 1), (1, 0, 0), (1, 0, 1)], "<f4")
SQUARE_FACES = np.array([(0, 1, 2), (1, 3, 2)], "<u2")
"""They face up, along y."""

_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    """Each method that adds something returns its index."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.data = b""

    def add(self, table, **entry):
        self.json.setdefault(table, []).append(entry)
        return len(self.json[table]) - 1

    def view(self, content, **more):
        start = len(self.data)
        self.data += content + bytes(-len(content) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(content), **more)

    def accessor(self, rows, stored=True, **more):
        rows = rows.reshape(len(rows), -1)
        entry = {"componentType": _COMPONENTS[rows.dtype.name], "type": _TYPES[rows.shape[1]], "count": len(rows)}
        return self.add("accessors", **entry | ({"bufferView": self.view(rows.tobytes())} if stored else {}) | more)

    def mesh(self, vertices=SQUARE, faces=SQUARE_FACES, name=None, **more):
        position = vertices if isinstance(vertices, int) else self.accessor(vertices)
        indices = {} if faces is None else {"indices": self.accessor(faces.ravel())}
        return self.add("meshes", name=name, primitives=[{"attributes": {"POSITION": position}, **indices, **more}])

    def top(self, **node):
        self.json["scenes"][0]["nodes"].append(self.add("nodes", **node))
        return self.json["scenes"][0]["nodes"][-1]

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.dumps({"buffers": [{"byteLength": len(self.data), "uri": uri}]} | self.json, indent=1).encode()

    def glb(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.data)}]} | self.json).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def square(**node):
    gltf = Gltf()
    gltf.top(mesh=gltf.mesh(), **node)
    return gltf


def sparse(stored=True):
    """The square with its last vertex at (2, 3, 4). Without storage, the others are at the origin."""
    gltf = Gltf()
    indices = {"bufferView": gltf.view(b"\3"), "componentType": 5121}
    values = {"bufferView": gltf.view(np.float32([2, 3, 4]).tobytes())}
    gltf.top(mesh=gltf.mesh(gltf.accessor(SQUARE, stored, sparse={"count": 1, "indices": indices, "values": values})))
    return gltf


def instanced(translations, rotations, scales, **node):
    gltf = square(**node)
    parts = {"TRANSLATION": translations, "ROTATION": rotations, "SCALE": scales}
    attributes = {name: gltf.accessor(np.float32(rows)) for name, rows in parts.items()}
    gltf.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    return gltf


def posed():
    """The square, raised 1 by a morph target. A skin then moves its edge at x = 1 up by 3 more."""
    gltf = Gltf()
    mesh = gltf.mesh(targets=[{"POSITION": gltf.accessor(np.float32([(0, 4, 0)] * 4))}])
    gltf.json["meshes"][mesh]["weights"] = [0.25]
    gltf.json["meshes"][mesh]["primitives"][0]["attributes"] |= {
        "JOINTS_0": gltf.accessor(np.uint8([(0, 1, 0, 0)] * 4)),
        "WEIGHTS_0": gltf.accessor(np.uint8([(255, 0, 0, 0)] * 2 + [(0, 255, 0, 0)] * 2), normalized=True),
    }
    inverses = np.float32([np.eye(4)] * 2)
    inverses[1, 3, 1] = -2
    joints = [gltf.top(), gltf.top(translation=[0, 5, 0])]
    skin = gltf.add("skins", joints=joints, inverseBindMatrices=gltf.accessor(inverses))
    gltf.top(mesh=mesh, skin=skin, translation=[99, 99, 99])
    return gltf


def with_meshopt(meshopt, extension="EXT_meshopt_compression"):
    gltf = Gltf()
    gltf.top(mesh=gltf.mesh(gltf.accessor(SQUARE, False)))
    packed = gltf.json["bufferViews"][gltf.view(meshopt.encode_gltf_buffer(SQUARE, "ATTRIBUTES"))]
    packed = packed | {"mode": "ATTRIBUTES", "count": 4, "byteStride": 12}
    view = gltf.add("bufferViews", buffer=1, byteLength=48, extensions={extension: packed})
    gltf.json["accessors"][0]["bufferView"] = view
    gltf.json |= {"buffers": [{"byteLength": len(gltf.data)}, {"byteLength": 48}], "extensionsRequired": [extension]}
    return gltf


def with_draco(draco):
    gltf = Gltf()
    stream = draco.encode(SQUARE, SQUARE_FACES.astype(np.uint32), preserve_order=True)
    extensions = {"KHR_draco_mesh_compression": {"bufferView": gltf.view(stream), "attributes": {"POSITION": 0}}}
    indices = gltf.accessor(SQUARE_FACES.ravel(), False)
    gltf.top(mesh=gltf.mesh(gltf.accessor(SQUARE, False), None, indices=indices, extensions=extensions))
    gltf.json["extensionsRequired"] = list(extensions)
    return gltf
