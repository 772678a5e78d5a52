/** What makes an ONNX file a WhiskRank model; see docs/formats.md. */
export const MODEL_FORMAT = {
  version: '1',
  versionKey: 'whiskrank.version',
  featureSetKey: 'whiskrank.features',
  /** float32 [rows, features] */
  input: 'features',
  /** float32 [rows, 1], or [rows, 2] if the network can hold */
  scoresOutput: 'scores',
  /** The critic's. Optional, and never used to place a call. */
  valuesOutput: 'values',
} as const;
