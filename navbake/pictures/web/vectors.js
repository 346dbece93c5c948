// Vectors are arrays of three numbers.

export const add = (a, b) => a.map((value, axis) => value + b[axis]);
export const subtract = (a, b) => a.map((value, axis) => value - b[axis]);
export const scaled = (a, factor) => a.map((value) => value * factor);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const mix = (a, b, t) => a.map((value, axis) => value + (b[axis] - value) * t);
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** The sum of the axes, each times its weight. */
export const combined = (axes, weights) => axes.map((axis, nth) => scaled(axis, weights[nth])).reduce(add);

/** Those of a box, in one flat array. */
export const corners = ([low, high]) =>
  [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) => low.map((value, axis) => (bits & (1 << axis) ? high[axis] : value)));
