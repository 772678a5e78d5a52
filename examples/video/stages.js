/* global Buffer */

// The five stages, as actions. The clip is drawn and not decoded, so that they need no library.
// The later stages know nothing of it but its pixels.

const SIZE = 64;
const MAX_FRAMES = 120;
/** Rays for each pixel, along each axis. */
const SAMPLES = 12;
const RADII = [12, 14, 16, 18];

const inDisc = (x, y, radius) => x * x + y * y < radius * radius;
const face = (bend) => (x, y) => {
  const isEye = inDisc(Math.abs(x) - 0.38, y + 0.3, 0.2);
  const isMouth = Math.abs(x) < 0.5 && Math.abs(y - 0.45 - bend * (0.12 - x * x)) < 0.09;
  return inDisc(x, y, 1) && !isEye && !isMouth;
};

/** Whether a point is lit, for a figure of radius 1 at the origin. */
const FACES = { smiling: face(1), frowning: face(-1) };
const OBJECTS = {
  ball: (x, y) => inDisc(x, y, 1),
  box: (x, y) => Math.max(Math.abs(x), Math.abs(y)) < 0.8,
  cone: (x, y) => y < 0.8 && Math.abs(x) < (y + 1) / 2,
};
const CAST = { ...FACES, ...OBJECTS };

/** A figure that drifts and grows, with a new one every two frames, and some grain. */
function render(index) {
  const figures = Object.values(CAST);
  const isLit = figures[Math.floor(index / 2) % figures.length];
  const [left, top] = [Math.sin, Math.cos].map((wave) => SIZE / 2 + 10 * wave(index / 3));
  const radius = 15 + 3 * Math.sin(index / 5);
  return Uint8Array.from({ length: SIZE * SIZE }, (_, pixel) => {
    let light = 0;
    for (let ray = 0; ray < SAMPLES * SAMPLES; ray++) {
      const x = (pixel % SIZE) + (ray % SAMPLES) / SAMPLES - 0.5;
      const y = Math.floor(pixel / SIZE) + Math.floor(ray / SAMPLES) / SAMPLES - 0.5;
      const grain = 12 * Math.sin(37 * x + index) * Math.cos(41 * y);
      light += grain + (isLit((x - left) / radius, (y - top) / radius) ? 200 : 40);
    }
    return light / (SAMPLES * SAMPLES);
  });
}

/** A figure as 1 and -1, with a dark margin, less its mean and at length 1. */
function templateOf(isLit, radius) {
  const reach = Math.ceil(radius) + 2;
  const side = 2 * reach + 1;
  const values = Float64Array.from({ length: side * side }, (_, at) =>
    isLit(((at % side) - reach) / radius, (Math.floor(at / side) - reach) / radius) ? 1 : -1,
  );
  const mean = values.reduce((total, value) => total + value) / values.length;
  const length = Math.sqrt(values.length * (1 - mean * mean));
  return { side, values: values.map((value) => (value - mean) / length) };
}

/** The best normalised correlation, over every place in the frame. */
function correlate(pixels, { side, values }) {
  let best = -1;
  for (let top = 0; top + side <= SIZE; top++) {
    for (let left = 0; left + side <= SIZE; left++) {
      let [product, total, squares] = [0, 0, 0];
      for (let row = 0; row < side; row++) {
        for (let column = 0; column < side; column++) {
          const pixel = pixels[(top + row) * SIZE + left + column];
          product += pixel * values[row * side + column];
          total += pixel;
          squares += pixel * pixel;
        }
      }
      best = Math.max(best, product / Math.sqrt(1 + squares - (total * total) / values.length));
    }
  }
  return best;
}

function likeliest(figures, frame, radii) {
  const pixels = Buffer.from(frame.pixels, 'base64');
  const scored = Object.entries(figures).map(([name, isLit]) => {
    return {
      name,
      score: Math.max(...radii.map((radius) => correlate(pixels, templateOf(isLit, radius)))),
    };
  });
  return scored.sort((a, b) => b.score - a.score)[0].name;
}

/** With finer sizes than the detector tries. */
const labeller =
  (figures) =>
  ({ frames }) => {
    const radii = RADII.flatMap((radius) => [radius - 1, radius - 0.5, radius, radius + 0.5]);
    return {
      frames: frames.map((frame) => ({
        index: frame.index,
        label: likeliest(figures, frame, radii),
      })),
    };
  };

exports.framer = ({ count }) => {
  if (!(Number.isInteger(count) && count >= 1 && count <= MAX_FRAMES)) {
    return { error: `count must be a whole number from 1 to ${MAX_FRAMES}` };
  }
  const frames = Array.from({ length: count }, (_, index) => {
    return { index, pixels: Buffer.from(render(index)).toString('base64') };
  });
  return { frames };
};

exports.detector = ({ frames }) => ({
  frames: frames.map((frame) => ({ ...frame, face: likeliest(CAST, frame, RADII) in FACES })),
});

exports.analyzer = labeller(FACES);
exports.recogniser = labeller(OBJECTS);

exports.uploader = ({ frames }) => ({
  labels: [...frames].sort((a, b) => a.index - b.index).map(({ label }) => label),
});
