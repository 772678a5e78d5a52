const { TestEnvironment } = require('jest-environment-node');

let onnxModule;

/** One for all test files of a worker, since it takes long to compile. */
function createOnnxModule(settings) {
  return (onnxModule ??= import('onnxruntime-web/ort-wasm-simd-threaded.mjs').then((exported) =>
    exported.default(settings),
  ));
}

/**
 * ONNX Runtime's typed arrays would fail `instanceof` across Jest's realms. It also needs
 * `import()`, which Jest's loader lacks, so Node's own loads it.
 */
module.exports = class extends TestEnvironment {
  constructor(...args) {
    super(...args);
    Object.assign(this.global, { ArrayBuffer, Float32Array, Float64Array, Uint8Array });
    this.global.createOnnxModule = createOnnxModule;
  }
};
