/** A line of `episodes.jsonl`, without its version. Each trainer adds fields of its own. */
export interface EpisodeReport {
  readonly episode: number;
  /** Of the exploring policy, which is worse than the same network choosing its best. */
  readonly meanFctMs: number;
}

export interface TrainedModel {
  readonly onnx: Uint8Array;
  readonly parameters: number;
  readonly episodes: number;
  /** What the model card says of how it was trained, a line each. */
  readonly facts: readonly string[];
}
