#version 300 es
precision highp float;

uniform vec3 eye;
uniform mat3 axes;  // Right, up and back.
uniform vec2 focus;
uniform float near;
uniform vec2 slice;
uniform float lift;
uniform float pull;  // Depth bias: the fraction of its distance that a vertex moves towards the eye.
uniform float opacity;
uniform float pixel;  // A CSS pixel, in those of the device.

vec3 to_view(vec3 point) {
  return (point + vec3(0.0, 0.0, lift) - eye) * axes * (1.0 - pull);
}

// There is no far plane: a sky box may be any distance away.
vec4 projected(vec3 view) {
  return vec4(view.xy * focus, -view.z - 2.0 * near, -view.z);
}

bool is_sliced(float height) {
  return height < slice.x || height > slice.y;
}
