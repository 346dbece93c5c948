// The little of WebGL that the renderer needs.
import { scene } from "./scene.js";

const POSITION = 0,
  COLOUR = 1,
  END = 2;

/** Returns a function that puts the program to use, with these values for its uniforms. Those left out are 0. */
export function program(gl, name) {
  const linked = gl.createProgram();
  for (const [kind, stage] of [
    [gl.VERTEX_SHADER, "vertex"],
    [gl.FRAGMENT_SHADER, "fragment"],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, scene.shaders.shared + scene.shaders[`${name}.${stage}`]);
    gl.compileShader(shader);
    gl.attachShader(linked, shader);
  }
  gl.linkProgram(linked);
  if (!gl.getProgramParameter(linked, gl.LINK_STATUS)) {
    const logs = gl.getAttachedShaders(linked).map((shader) => gl.getShaderInfoLog(shader));
    throw new Error([gl.getProgramInfoLog(linked), ...logs].join("\n"));
  }
  const setters = {
    [gl.FLOAT]: (at, value = 0) => gl.uniform1f(at, value),
    [gl.FLOAT_VEC2]: (at, value = [0, 0]) => gl.uniform2fv(at, value),
    [gl.FLOAT_VEC3]: (at, value = [0, 0, 0]) => gl.uniform3fv(at, value),
    [gl.FLOAT_VEC4]: (at, value = [0, 0, 0, 0]) => gl.uniform4fv(at, value),
    [gl.FLOAT_MAT3]: (at, value) => gl.uniformMatrix3fv(at, false, value),
    [gl.SAMPLER_2D]: (at) => gl.uniform1i(at, 0),
  };
  const uniforms = Array.from({ length: gl.getProgramParameter(linked, gl.ACTIVE_UNIFORMS) }, (_, index) => {
    const { name, type } = gl.getActiveUniform(linked, index);
    return { name, set: setters[type], at: gl.getUniformLocation(linked, name) };
  });
  return (values) => {
    gl.useProgram(linked);
    for (const { name, set, at } of uniforms) set(at, values[name]);
  };
}

/** Triangles, or thin lines. They have one colour, until `paint` gives one to each vertex. */
export function shape(gl, mode, vertices, indices = null) {
  const array = gl.createVertexArray();
  const colours = gl.createBuffer();
  gl.bindVertexArray(array);
  upload(gl, gl.ARRAY_BUFFER, vertices);
  gl.enableVertexAttribArray(POSITION);
  gl.vertexAttribPointer(POSITION, 3, gl.FLOAT, false, 0, 0);
  if (indices) upload(gl, gl.ELEMENT_ARRAY_BUFFER, indices);
  return {
    draw(colour = [1, 1, 1]) {
      gl.bindVertexArray(array);
      gl.vertexAttrib4f(COLOUR, ...colour, 1);
      if (indices?.length) gl.drawElements(mode, indices.length, gl.UNSIGNED_INT, 0);
      else if (!indices && vertices.length) gl.drawArrays(mode, 0, vertices.length / 3);
    },
    paint(bytes) {
      gl.bindVertexArray(array);
      upload(gl, gl.ARRAY_BUFFER, bytes, colours);
      gl.enableVertexAttribArray(COLOUR);
      gl.vertexAttribPointer(COLOUR, 4, gl.UNSIGNED_BYTE, true, 0, 0);
    },
  };
}

/** Wide lines, from both ends of each segment. */
export function strokes(gl, ends) {
  const array = gl.createVertexArray();
  gl.bindVertexArray(array);
  upload(gl, gl.ARRAY_BUFFER, ends);
  for (const [attribute, offset] of [
    [POSITION, 0],
    [END, 12],
  ]) {
    gl.enableVertexAttribArray(attribute);
    gl.vertexAttribPointer(attribute, 3, gl.FLOAT, false, 24, offset);
    gl.vertexAttribDivisor(attribute, 1);
  }
  return {
    draw() {
      gl.bindVertexArray(array);
      if (ends.length) gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, ends.length / 6);
    },
  };
}

/** Fills the one texture. An image that is too large for the device is thinned first. */
export function setTexture(gl, bytes, columns, rows) {
  const [width, height] = [columns, rows].map((size) => Math.min(size, gl.getParameter(gl.MAX_TEXTURE_SIZE)));
  if (width < columns || height < rows) {
    const whole = new Uint32Array(bytes.buffer);
    const source = (index) =>
      Math.floor((Math.floor(index / width) * rows) / height) * columns +
      Math.floor(((index % width) * columns) / width);
    bytes = new Uint8Array(new Uint32Array(width * height).map((_, index) => whole[source(index)]).buffer);
  }
  gl.bindTexture(gl.TEXTURE_2D, gl.getParameter(gl.TEXTURE_BINDING_2D) ?? gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  gl.generateMipmap(gl.TEXTURE_2D);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, wrap, gl.CLAMP_TO_EDGE);
}

function upload(gl, target, values, buffer = gl.createBuffer()) {
  gl.bindBuffer(target, buffer);
  gl.bufferData(target, values, gl.STATIC_DRAW);
}
