// Jest's loader has no import(), so under test the commands' lazy imports become require().
const tsconfig = {
  target: 'ES2022',
  module: 'CommonJS',
  moduleResolution: 'Node10',
  esModuleInterop: true,
  isolatedModules: true,
};

const shared = {
  testEnvironment: '<rootDir>/test/support/environment.cjs',
  transform: { '\\.ts$': ['ts-jest', { diagnostics: false, tsconfig }] },
  // Reading a global through Jest's sandbox is slow enough to multiply a simulation's time.
  sandboxInjectedGlobals: ['Math', 'Number', 'Infinity', 'Array', 'Promise'],
  moduleNameMapper: {
    '^(\\.\\.?/.*)\\.js$': ['$1.js', '$1'],
    '^onnxruntime-web/': '<rootDir>/test/support/onnx-runtime.cjs',
  },
  modulePathIgnorePatterns: ['<rootDir>/dist', '<rootDir>/.cache'],
};

export default {
  globalSetup: '<rootDir>/test/support/compile.cjs',
  testTimeout: 60_000,
  projects: [
    {
      ...shared,
      displayName: 'unit',
      testMatch: ['<rootDir>/test/**/*.test.ts'],
      testPathIgnorePatterns: ['\\.integration\\.test\\.ts$', '\\.openwhisk\\.test\\.ts$'],
    },
    {
      ...shared,
      displayName: 'integration',
      testMatch: ['<rootDir>/test/**/*.integration.test.ts'],
    },
    {
      ...shared,
      displayName: 'openwhisk',
      testMatch: ['<rootDir>/test/**/*.openwhisk.test.ts'],
    },
  ],
};
