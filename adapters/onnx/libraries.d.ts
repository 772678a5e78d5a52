// The package exports its WebAssembly module without types. Every pointer and handle is a number.
declare module 'onnxruntime-web/ort-wasm-simd-threaded.mjs' {
  export interface OrtModule {
    /** It is replaced when the memory grows. */
    readonly HEAPU8: Uint8Array;
    _malloc(bytes: number): number;
    _free(pointer: number): void;
    stackSave(): number;
    stackRestore(pointer: number): void;
    UTF8ToString(pointer: number): string;
    /** These return an error code, which is 0 on success. */
    _OrtInit(threads: number, logLevel: number): number;
    _OrtGetLastError(codeAt: number, messageAt: number): number;
    _OrtRun(
      session: number,
      inputNamesAt: number,
      inputsAt: number,
      inputs: number,
      outputNamesAt: number,
      outputs: number,
      outputsAt: number,
      runOptions: number,
    ): number;
    _OrtGetTensorData(
      tensor: number,
      typeAt: number,
      dataAt: number,
      shapeAt: number,
      rankAt: number,
    ): number;
    _OrtFree(pointer: number): number;
    _OrtReleaseTensor(tensor: number): number;
    _OrtReleaseSession(session: number): number;
    /** These return a handle, which is 0 on failure. */
    _OrtCreateSessionOptions(
      optimisationLevel: number,
      usesArena: boolean,
      usesMemoryPattern: boolean,
      executionMode: number,
      profiles: boolean,
      profilePrefix: number,
      logId: number,
      logLevel: number,
      logVerbosity: number,
      optimisedModelPath: number,
    ): number;
    _OrtCreateRunOptions(
      logLevel: number,
      logVerbosity: number,
      terminates: boolean,
      tag: number,
    ): number;
    _OrtCreateSession(model: number, bytes: number, options: number): number;
    _OrtCreateTensor(
      type: number,
      data: number,
      bytes: number,
      shape: number,
      rank: number,
      location: number,
    ): number;
  }

  export default function createModule(settings: { numThreads: number }): Promise<OrtModule>;
}
