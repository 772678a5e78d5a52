/* global Buffer, __dirname */

// An ImageNet classifier, as an action. deploy.sh zips it with either network as model.onnx.

const { join } = require('path');
const jpeg = require('jpeg-js');
const { InferenceSession, Tensor } = require('onnxruntime-node');

/** timm measured the published accuracy with this crop and these statistics. */
const SIDE_PX = 224;
const CROP_SHARE = 0.95;
const MEANS = [0.485, 0.456, 0.406];
const DEVIATIONS = [0.229, 0.224, 0.225];
/** A small file can unpack to more than the container's memory. */
const MAX_MEGAPIXELS = 2.5;

let sessionPromise;

function openSession() {
  // By default there is a thread for each of the host's cores, which other containers need.
  sessionPromise =
    sessionPromise ??
    InferenceSession.create(join(__dirname, 'model.onnx'), {
      intraOpNumThreads: 1,
    });
  return sessionPromise;
}

/** Keys' bicubic kernel, with a = -0.5. */
function cubic(distance) {
  if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1;
  return distance < 2 ? ((2.5 - 0.5 * distance) * distance - 4) * distance + 2 : 0;
}

/** For each place along one axis of the centre crop, the source pixels that make it. */
function tapsOf(lengthPx, cropPx) {
  const stepPx = cropPx / SIDE_PX;
  // The kernel widens as the image shrinks, or fine detail would alias.
  const spreadPx = Math.max(stepPx, 1);
  return Array.from({ length: SIDE_PX }, (_, place) => {
    const centrePx = (lengthPx - cropPx) / 2 + (place + 0.5) * stepPx;
    const startPx = Math.max(Math.round(centrePx - 2 * spreadPx), 0);
    const endPx = Math.min(Math.round(centrePx + 2 * spreadPx), lengthPx);
    const weights = Float64Array.from({ length: endPx - startPx }, (_, tap) =>
      cubic(Math.abs(startPx + tap + 0.5 - centrePx) / spreadPx),
    );
    const total = weights.reduce((sum, weight) => sum + weight);
    return { startPx, weights: weights.map((weight) => weight / total) };
  });
}

function blend(values, offset, stride, { startPx, weights }) {
  let total = 0;
  for (let tap = 0; tap < weights.length; tap++) {
    total += weights[tap] * values[offset + (startPx + tap) * stride];
  }
  return total;
}

function toTensor({ width: widthPx, height: heightPx, data }) {
  const cropPx = CROP_SHARE * Math.min(widthPx, heightPx);
  const [columns, rows] = [tapsOf(widthPx, cropPx), tapsOf(heightPx, cropPx)];
  const lastRow = rows[SIDE_PX - 1];
  const bottomPx = lastRow.startPx + lastRow.weights.length;
  const narrowed = new Uint8ClampedArray(bottomPx * SIDE_PX);
  const pixels = new Float32Array(3 * SIDE_PX * SIDE_PX);
  for (let channel = 0, at = 0; channel < 3; channel++) {
    for (let y = rows[0].startPx; y < bottomPx; y++) {
      for (let x = 0; x < SIDE_PX; x++) {
        narrowed[y * SIDE_PX + x] = blend(data, 3 * y * widthPx + channel, 3, columns[x]);
      }
    }
    for (const row of rows) {
      for (let x = 0; x < SIDE_PX; x++) {
        const light = Math.min(Math.max(blend(narrowed, x, SIDE_PX, row) / 255, 0), 1);
        pixels[at++] = (light - MEANS[channel]) / DEVIATIONS[channel];
      }
    }
  }
  return new Tensor('float32', pixels, [1, 3, SIDE_PX, SIDE_PX]);
}

function decode(image) {
  if (typeof image !== 'string' || image === '') throw new Error('it is missing or not a string');
  const photo = jpeg.decode(Buffer.from(image, 'base64'), {
    useTArray: true,
    formatAsRGBA: false,
    maxResolutionInMP: MAX_MEGAPIXELS,
  });
  if (photo.data.length === 0) throw new Error('it has no pixels');
  return photo;
}

exports.main = async ({ image }) => {
  let photo;
  try {
    photo = decode(image);
  } catch ({ message }) {
    return {
      error: `image must be a Base64 JPEG of at most ${MAX_MEGAPIXELS} megapixels: ${message}`,
    };
  }
  const session = await openSession();
  const { data } = (await session.run({ pixels: toTensor(photo) })).probabilities;
  const probability = Math.max(...data);
  // Not named confidence, because softmax scores of different networks are not comparable.
  return { classIndex: data.indexOf(probability), probability };
};
