import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import type { Scorer } from '../../core/policies/network';

export interface FloatTensor {
  readonly data: Float32Array;
  readonly shape: readonly number[];
}

// Our networks are so small that waking a thread pool costs more than it saves, and one thread also
// makes the sums, and so the training, repeatable.
env.wasm.numThreads = 1;
// A fault is thrown as well, and the caller words it.
env.logLevel = 'fatal';
/** Each use takes a copy, since the runtime writes into the options that it is given. */
const SILENT = { logSeverityLevel: 4 } as const;

/** A session lives in WebAssembly's memory, which the garbage collector does not look into. */
const sessions = new FinalizationRegistry<InferenceSession>((session) => void session.release());

let lastRun: Promise<unknown> = Promise.resolve();

/** A loaded ONNX graph whose inputs and outputs are all float32. The garbage collector frees it. */
export class OnnxSession {
  private constructor(private readonly session: InferenceSession) {
    sessions.register(this, session);
  }

  static async load(model: Uint8Array): Promise<OnnxSession> {
    return new OnnxSession(await InferenceSession.create(model, { ...SILENT }));
  }

  /** For a graph with one input, a row for each candidate. */
  scorer(input: string, output: string): Scorer {
    const outputs = [output];
    return {
      score: async (data, rows) => {
        const feeds = { [input]: new Tensor('float32', data, [rows, data.length / rows]) };
        return (await this.runInTurn(feeds, outputs))[output]!.data as Float32Array;
      },
    };
  }

  async run(
    inputs: Readonly<Record<string, FloatTensor>>,
    outputNames: readonly string[],
  ): Promise<Float32Array[]> {
    const feeds: Record<string, Tensor> = {};
    for (const [name, { data, shape }] of Object.entries(inputs)) {
      feeds[name] = new Tensor('float32', data, shape);
    }
    const outputs = await this.runInTurn(feeds, outputNames);
    return outputNames.map((name) => outputs[name]!.data as Float32Array);
  }

  /**
   * A run keeps its arguments on the one stack of all sessions while it awaits. Runs that overlapped
   * would overwrite each other's, and leave the stack shorter each time.
   */
  private runInTurn(
    feeds: Record<string, Tensor>,
    outputNames: readonly string[],
  ): Promise<InferenceSession.ReturnType> {
    const run = (): Promise<InferenceSession.ReturnType> =>
      this.session.run(feeds, outputNames, { ...SILENT });
    return (lastRun = lastRun.then(run, run));
  }
}
