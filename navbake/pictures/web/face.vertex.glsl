layout(location = 0) in vec3 position;
layout(location = 1) in vec4 colour;
out vec3 point;
out vec3 from_eye;
flat out vec4 paint;

void main() {
  point = position;
  from_eye = position - eye;
  paint = colour;
  gl_Position = projected(to_view(position));
}
