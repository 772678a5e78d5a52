import type { Scorer } from '../../core/policies/network';
import { WasmRuntime, type FloatTensor } from './wasm-runtime';

export type { FloatTensor };

/** A session lives in WebAssembly's memory, which the garbage collector does not look into. */
const sessions = new FinalizationRegistry<() => void>((release) => release());

/** A loaded ONNX graph whose inputs and outputs are all float32. The garbage collector frees it. */
export class OnnxSession {
  private constructor(
    private readonly runtime: WasmRuntime,
    private readonly session: number,
  ) {
    sessions.register(this, runtime.releaseSession.bind(runtime, session));
  }

  static async load(model: Uint8Array): Promise<OnnxSession> {
    const runtime = await WasmRuntime.load();
    return new OnnxSession(runtime, runtime.createSession(model));
  }

  /** For a graph with one input, a row for each candidate. */
  scorer(input: string, output: string): Scorer {
    const [inputNames, outputNames] = [[input], [output]];
    const scoreNow = (data: Float32Array, rows: number): Float32Array => {
      const inputs = [{ data, shape: [rows, data.length / rows] }];
      return this.runtime.run(this.session, inputNames, inputs, outputNames)[0]!;
    };
    return { scoreNow, score: (data, rows) => new Promise((give) => give(scoreNow(data, rows))) };
  }

  run(
    inputs: Readonly<Record<string, FloatTensor>>,
    outputNames: readonly string[],
  ): Promise<Float32Array[]> {
    const { runtime, session } = this;
    return new Promise((give) => {
      give(runtime.run(session, Object.keys(inputs), Object.values(inputs), outputNames));
    });
  }
}
