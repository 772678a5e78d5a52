// Version 1.16.3 ships no types of its own; it re-exports this package.
declare module 'onnxruntime-node' {
  export * from 'onnxruntime-common';
}
