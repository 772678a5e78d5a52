module.exports = globalThis.requireOutsideJest('onnxruntime-web');
