const { TestEnvironment } = require('jest-environment-node');

/**
 * ONNX Runtime checks typed arrays with `instanceof`, which fails across Jest's realms. It also
 * needs `import()`, which Jest's loader lacks, so Node's own loads it.
 */
module.exports = class extends TestEnvironment {
  constructor(...args) {
    super(...args);
    Object.assign(this.global, { ArrayBuffer, Float32Array, Float64Array, Uint8Array });
    this.global.requireOutsideJest = require;
  }
};
