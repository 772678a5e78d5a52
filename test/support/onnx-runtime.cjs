module.exports = { __esModule: true, default: globalThis.createOnnxModule };
