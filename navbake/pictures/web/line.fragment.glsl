uniform vec3 ink;
uniform float dash;
in float height;
in vec2 in_dot;
in vec2 along;
out vec4 result;

void main() {
  if (is_sliced(height) || (dash > 0.0 && mod(along.x / along.y, 2.0 * dash) > dash)) discard;
  result = vec4(ink, opacity * (1.0 - smoothstep(0.8, 1.0, length(in_dot))));
}
