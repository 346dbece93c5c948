uniform float shading;  // How much darker a face is that the light misses.
uniform float section;  // The opacity of the line where the slice cuts a face.
uniform vec2 haze;  // From this height down, over this depth, lower floors fade.
uniform vec2 heights;  // Colours run from one to the other, if they differ.
uniform vec4 cell_box;  // Colours come from `cells`, if it has any width.
uniform sampler2D cells;
in vec3 point;
in vec3 from_eye;
flat in vec4 paint;  // With no alpha, it is hatched.
out vec4 result;

const vec3 INK = vec3(0.106, 0.149, 0.208);
const vec3 HAZE = vec3(0.74, 0.78, 0.84);
const vec3 SUN = normalize(vec3(-0.45, -0.25, 0.86));

vec3 by_height(float t) {
  vec3 lower = mix(vec3(0.33, 0.42, 0.80), vec3(0.31, 0.78, 0.72), clamp(2.0 * t, 0.0, 1.0));
  return mix(lower, vec3(0.98, 0.84, 0.33), clamp(2.0 * t - 1.0, 0.0, 1.0));
}

vec4 cell_paint() {
  vec2 at = (point.xy - cell_box.xy) / cell_box.zw;
  vec2 counted = at * vec2(textureSize(cells, 0));
  vec2 per_pixel = fwidth(counted) * pixel;
  vec2 to_border = abs(fract(counted + 0.5) - 0.5) / per_pixel;
  float rule = (1.0 - smoothstep(0.0, 1.0, min(to_border.x, to_border.y))) * (1.0 - smoothstep(0.04, 0.15, per_pixel.x));
  vec4 cell = texture(cells, at);
  return vec4(mix(cell.rgb, vec3(1.0), 0.3 * rule), cell.a);
}

void main() {
  vec4 base = cell_box.z > 0.0 ? cell_paint() : paint;
  vec3 tone = heights.y > heights.x ? by_height((point.z - heights.x) / (heights.y - heights.x)) : base.rgb;
  if (shading > 0.0) {
    vec3 normal = normalize(cross(normalize(dFdx(from_eye)), normalize(dFdy(from_eye))));
    float light = clamp(0.42 + 0.67 * dot(normal, SUN), 0.0, 1.1);
    tone *= 1.0 - shading * (1.0 - light) * vec3(1.0, 0.93, 0.8);
  }
  float stripe = abs(mod(gl_FragCoord.x - gl_FragCoord.y, 9.0 * pixel) / pixel - 4.5);
  tone = mix(tone, INK, 0.3 * step(base.a, 0.5) * (1.0 - smoothstep(0.3, 1.3, stripe)));
  if (haze.y > 0.0) tone = mix(tone, HAZE, 0.5 * smoothstep(0.0, haze.y, haze.x - point.z));
  float to_cut = (slice.y - point.z) / clamp(fwidth(point.z) * pixel, 1e-12, 0.003 * length(from_eye) + 1e-12);
  tone = mix(tone, INK, section * (1.0 - smoothstep(1.0, 2.2, to_cut)));
  if (is_sliced(point.z)) discard;
  result = vec4(tone, opacity);
}
