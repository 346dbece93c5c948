// Vectors are arrays of three numbers.

export const add = (a, b) => a.map((value, axis) => value + b[axis]);
export const subtract = (a, b) => a.map((value, axis) => value - b[axis]);
export const scaled = (a, factor) => a.map((value) => value * factor);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const mix = (a, b, share) => a.map((value, axis) => value + (b[axis] - value) * share);
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** The sum of the axes, each times its share. */
export const combined = (axes, shares) => axes.map((axis, nth) => scaled(axis, shares[nth])).reduce(add);

/** Those of a box, in one flat array. */
export const corners = ([low, high]) =>
  [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) => low.map((value, axis) => (bits & (1 << axis) ? high[axis] : value)));
