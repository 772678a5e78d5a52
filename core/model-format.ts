/** What makes an ONNX file a WhiskRank model; see docs/policies.md. */
export const MODEL_FORMAT = {
  version: '1',
  versionKey: 'whiskrank.version',
  featureSetKey: 'whiskrank.features',
  /** float32 [rows, features] */
  input: 'features',
  /** float32, one for each row */
  scoresOutput: 'scores',
  /** The critic's. Optional, and never used to place a call. */
  valuesOutput: 'values',
} as const;
