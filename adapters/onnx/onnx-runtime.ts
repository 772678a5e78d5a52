import { InferenceSession, Tensor } from 'onnxruntime-node';
import type { Scorer } from '../../core/policies/network';

export interface FloatTensor {
  readonly data: Float32Array;
  readonly shape: readonly number[];
}

/** A loaded ONNX graph whose inputs and outputs are all float32. The garbage collector frees it. */
export class OnnxSession {
  private constructor(private readonly session: InferenceSession) {}

  static async load(model: Uint8Array): Promise<OnnxSession> {
    // Our networks are so small that waking a thread pool costs more than it saves, and one
    // thread also makes the sums, and so the training, repeatable.
    const options = { intraOpNumThreads: 1, interOpNumThreads: 1, logSeverityLevel: 4 } as const;
    return new OnnxSession(await InferenceSession.create(model, options));
  }

  /** For a graph with one input, a row for each candidate. */
  scorer(input: string, output: string): Scorer {
    const outputs = [output];
    return {
      score: async (data, rows) => {
        const feeds = { [input]: new Tensor('float32', data, [rows, data.length / rows]) };
        return (await this.session.run(feeds, outputs))[output]!.data as Float32Array;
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
    const outputs = await this.session.run(feeds, outputNames);
    return outputNames.map((name) => outputs[name]!.data as Float32Array);
  }
}
