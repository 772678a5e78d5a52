// Version 1.17.0 ships no types of its own; it re-exports this package.
declare module 'onnxruntime-node' {
  export * from 'onnxruntime-common';
}
