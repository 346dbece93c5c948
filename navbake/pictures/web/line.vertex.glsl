// WebGL's own lines are a pixel wide, so each segment is an instance of a strip of four corners.
uniform vec2 screen;
uniform float width;
layout(location = 0) in vec3 start;
layout(location = 2) in vec3 end;
out float height;
out vec2 in_dot;  // A segment with no length is a round dot.
out vec2 along;  // Pixels from the start, times w; and w. Their ratio is free of perspective.

void main() {
  vec3 a = to_view(start), b = to_view(end);
  float front = -1.01 * near;
  if (a.z > front && b.z > front) {
    gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
    return;
  }
  float crossing = (front - a.z) / (b.z - a.z);
  vec2 t = vec2(a.z > front ? crossing : 0.0, b.z > front ? crossing : 1.0);
  vec4 first = projected(mix(a, b, t.x)), last = projected(mix(a, b, t.y));
  vec2 run = (last.xy / last.w - first.xy / first.w) * screen / 2.0;
  vec2 ahead = length(run) > 1e-6 ? normalize(run) : vec2(1.0, 0.0);
  bool is_end = gl_VertexID > 1;
  vec2 corner = vec2(is_end ? 1.0 : -1.0, gl_VertexID % 2 == 0 ? 1.0 : -1.0);
  in_dot = start == end ? corner : vec2(0.0);
  vec2 offset = vec2(-ahead.y, ahead.x) * corner.y + ahead * corner.x * (start == end ? 1.0 : 0.5);
  gl_Position = is_end ? last : first;
  gl_Position.xy += offset * width / screen * gl_Position.w;
  height = mix(start.z, end.z, is_end ? t.y : t.x);
  along = vec2(is_end ? length(run) : 0.0, 1.0) * gl_Position.w;
}
