// ONNX Runtime's WebAssembly module, called without the package's own layer of JavaScript. That
// layer awaits a dozen promises in each run, and takes longer than our networks do. The module's
// functions may change with any release, which is why package.json names one version exactly.
import type { OrtModule } from 'onnxruntime-web/ort-wasm-simd-threaded.mjs';

export interface FloatTensor {
  readonly data: Float32Array;
  readonly shape: readonly number[];
}

/**
 * Our networks are so small that waking a thread pool costs more than it saves, and one thread also
 * makes the sums, and so the training, repeatable.
 */
const THREADS = 1;
/** A fault is thrown as well, and the caller words it. */
const LOG_ONLY_FATAL = 4;
const ALL_OPTIMISATIONS = 99;
const FLOAT32 = 1;
const ON_CPU = 1;
const WORD_BYTES = 4;
/** The most words that a function of the module writes its results to. */
const RESULT_WORDS = 4;
const MAX_NAMES_KEPT = 1024;

export class WasmRuntime {
  private static shared: Promise<WasmRuntime> | undefined;
  private readonly sessionOptions: number;
  private readonly runOptions: number;
  private readonly results: number;
  /** A trap, as of an integer's overflow in a model, leaves the module's stack where it was. */
  private readonly emptyStack: number;
  /** The names of inputs and outputs, as the module's strings. */
  private readonly names = new Map<string, number>();
  private views: { bytes: Uint8Array; words: Uint32Array; floats: Float32Array } | undefined;

  private constructor(private readonly ort: OrtModule) {
    this.emptyStack = ort.stackSave();
    this.results = this.allocate(RESULT_WORDS * WORD_BYTES);
    if (ort._OrtInit(THREADS, LOG_ONLY_FATAL) !== 0) this.fail();
    this.sessionOptions = ort._OrtCreateSessionOptions(
      ALL_OPTIMISATIONS,
      false,
      false,
      0,
      false,
      0,
      0,
      LOG_ONLY_FATAL,
      0,
      0,
    );
    this.runOptions = ort._OrtCreateRunOptions(LOG_ONLY_FATAL, 0, false, 0);
  }

  /** The process has one, which is made when it is first needed. */
  static load(): Promise<WasmRuntime> {
    return (WasmRuntime.shared ??= import('onnxruntime-web/ort-wasm-simd-threaded.mjs').then(
      async ({ default: create }) => new WasmRuntime(await create({ numThreads: THREADS })),
    ));
  }

  createSession(model: Uint8Array): number {
    const copy = this.copyIn(model);
    try {
      return this.ort._OrtCreateSession(copy, model.length, this.sessionOptions) || this.fail();
    } finally {
      this.ort.stackRestore(this.emptyStack);
      this.ort._free(copy);
    }
  }

  releaseSession(session: number): void {
    this.ort._OrtReleaseSession(session);
  }

  run(
    session: number,
    inputNames: readonly string[],
    inputs: readonly FloatTensor[],
    outputNames: readonly string[],
  ): Float32Array[] {
    const { ort } = this;
    if (this.names.size > MAX_NAMES_KEPT) this.forgetNames();
    const count = inputs.length + outputNames.length;
    let words = 2 * count;
    for (const { data, shape } of inputs) words += data.length + shape.length;
    // One block has the names, then the tensors' handles, and then each input's shape and data.
    const namesAt = this.allocate(words * WORD_BYTES) / WORD_BYTES;
    const tensorsAt = namesAt + count;
    for (let index = 0; index < count; index++) this.heap.words[tensorsAt + index] = 0;
    try {
      let freeAt = tensorsAt + count;
      for (let index = 0; index < count; index++) {
        const name = this.nameOf(inputNames[index] ?? outputNames[index - inputs.length]!);
        const input = inputs[index];
        const tensor = input ? this.createTensor(input, freeAt) : 0;
        if (input) freeAt += input.data.length + input.shape.length;
        this.heap.words[namesAt + index] = name;
        this.heap.words[tensorsAt + index] = tensor;
      }
      const outputsAt = tensorsAt + inputs.length;
      const code = ort._OrtRun(
        session,
        namesAt * WORD_BYTES,
        tensorsAt * WORD_BYTES,
        inputs.length,
        (namesAt + inputs.length) * WORD_BYTES,
        outputNames.length,
        outputsAt * WORD_BYTES,
        this.runOptions,
      );
      if (code !== 0) this.fail();
      return outputNames.map((_, index) => this.copyOut(this.heap.words[outputsAt + index]!));
    } finally {
      ort.stackRestore(this.emptyStack);
      for (let index = 0; index < count; index++) {
        const tensor = this.heap.words[tensorsAt + index]!;
        if (tensor !== 0) ort._OrtReleaseTensor(tensor);
      }
      ort._free(namesAt * WORD_BYTES);
    }
  }

  /** Any call of the module may grow the memory, so none of these views may be kept across one. */
  private get heap(): NonNullable<WasmRuntime['views']> {
    const bytes = this.ort.HEAPU8;
    if (this.views?.bytes === bytes) return this.views;
    const { buffer } = bytes;
    return (this.views = {
      bytes,
      words: new Uint32Array(buffer),
      floats: new Float32Array(buffer),
    });
  }

  /** `shapeAt` counts words. */
  private createTensor({ data, shape }: FloatTensor, shapeAt: number): number {
    const { words, floats } = this.heap;
    const dataAt = shapeAt + shape.length;
    for (let axis = 0; axis < shape.length; axis++) words[shapeAt + axis] = shape[axis]!;
    floats.set(data, dataAt);
    return (
      this.ort._OrtCreateTensor(
        FLOAT32,
        dataAt * WORD_BYTES,
        data.byteLength,
        shapeAt * WORD_BYTES,
        shape.length,
        ON_CPU,
      ) || this.fail()
    );
  }

  private copyOut(tensor: number): Float32Array {
    const { ort, results } = this;
    if (
      ort._OrtGetTensorData(
        tensor,
        results,
        results + WORD_BYTES,
        results + 2 * WORD_BYTES,
        results + 3 * WORD_BYTES,
      ) !== 0
    )
      this.fail();
    const { words, floats } = this.heap;
    const at = results / WORD_BYTES;
    const shape = words[at + 2]!;
    let length = 1;
    for (let axis = 0; axis < words[at + 3]!; axis++) length *= words[shape / WORD_BYTES + axis]!;
    ort._OrtFree(shape);
    if (words[at] !== FLOAT32) throw new Error('its output is not float32');
    const dataAt = words[at + 1]! / WORD_BYTES;
    return floats.slice(dataAt, dataAt + length);
  }

  private nameOf(text: string): number {
    let name = this.names.get(text);
    if (name === undefined) this.names.set(text, (name = this.copyIn(Buffer.from(`${text}\0`))));
    return name;
  }

  private forgetNames(): void {
    for (const name of this.names.values()) this.ort._free(name);
    this.names.clear();
  }

  private copyIn(bytes: Uint8Array): number {
    const copy = this.allocate(bytes.length);
    this.heap.bytes.set(bytes, copy);
    return copy;
  }

  private allocate(bytes: number): number {
    const pointer = this.ort._malloc(bytes) >>> 0;
    if (pointer === 0) throw new Error('ONNX Runtime is out of memory');
    return pointer;
  }

  private fail(): never {
    const { ort, results } = this;
    ort._OrtGetLastError(results, results + WORD_BYTES);
    const message = this.heap.words[results / WORD_BYTES + 1]!;
    throw new Error(`ONNX Runtime refuses it: ${ort.UTF8ToString(message)}`);
  }
}
