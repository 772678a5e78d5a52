// The figures of Yu, Irissappane, Wang and Lloyd, "FaaSRank: Learning to Schedule Functions in
// Serverless Platforms", ACSOS 2021. They are printed beside ours, and feed no computation of ours.

export const PAPER_CREDIT = 'Yu, Irissappane, Wang and Lloyd, "FaaSRank", ACSOS 2021';

export const REFERENCE = 'hashing';
export const LEARNED = 'faasrank';
export const BASELINES = [REFERENCE, 'greedy', 'round-robin', 'least-connections', 'static-rank'];
/** The columns of Tables IV and V, in order. */
export const SCHEDULERS = [...BASELINES, LEARNED];

/** Sections V-B and VI-B. */
export const PAPER_SCHEDULE = { singleEpisodes: 1000, episodesPerWorkload: 50, repeats: 10 };

/** By scheduler, a mean completion time as a percentage of hashing's. */
export type Percents = Readonly<Record<string, number>>;

export interface PublishedSingleWorkload {
  readonly cluster: string;
  /** Section VI-C gives this for FaaSRank alone, as a reduction. */
  readonly allCalls: Percents;
  /** By the function's name in the `paper` scenario. */
  readonly functions: Readonly<Record<string, Percents>>;
}

function percents(...values: number[]): Percents {
  return Object.fromEntries(SCHEDULERS.map((name, column) => [name, values[column]!]));
}

/** By workload. */
export const TABLE_IV: Readonly<Record<string, PublishedSingleWorkload>> = {
  SC: {
    cluster: 'Compute Canada Cloud',
    allCalls: { [REFERENCE]: 100, [LEARNED]: 100 - 9.25 },
    functions: {
      'dynamic-html': percents(100, 116.18, 102.79, 108.19, 102.57, 98.55),
      'email-generation': percents(100, 116.56, 125.33, 114.93, 114.37, 106.89),
      'image-processing': percents(100, 127.88, 123.07, 112.79, 102.37, 94.12),
      'video-processing': percents(100, 97.73, 97.56, 98.23, 92.26, 81.88),
      'image-recognition': percents(100, 117.53, 113.68, 97.21, 100.75, 103.85),
      'k-nearest-neighbors': percents(100, 112.31, 101.15, 91.66, 92.84, 82.71),
      'arithmetic-logic': percents(100, 92.33, 88.36, 79.7, 76.86, 75.46),
      'merge-sorting': percents(100, 94.71, 90.5, 85.29, 83.07, 82.76),
      'gradient-descent': percents(100, 103.78, 102.24, 104.42, 101.69, 97.69),
      'dna-visualisation': percents(100, 115.6, 106.81, 109.56, 107.59, 102.86),
    },
  },
  SA: {
    cluster: 'AWS EC2',
    allCalls: { [REFERENCE]: 100, [LEARNED]: 100 - 12.82 },
    functions: {
      'dynamic-html': percents(100, 105.67, 97.83, 96.39, 93.39, 89.86),
      'email-generation': percents(100, 107.1, 96.32, 92.2, 87.98, 82.65),
      'image-processing': percents(100, 98.1, 87.8, 86.62, 84.62, 83.17),
      'video-processing': percents(100, 104.51, 98.68, 92.48, 91.93, 93.91),
      'image-recognition': percents(100, 110.82, 97.24, 91.23, 87.76, 83.65),
      'k-nearest-neighbors': percents(100, 100.19, 90.63, 91.84, 88.6, 86.86),
      'arithmetic-logic': percents(100, 98.08, 88.91, 88.21, 88.2, 84.84),
      'merge-sorting': percents(100, 105.44, 95.61, 93.76, 90.45, 88.76),
      'gradient-descent': percents(100, 102.12, 89.44, 90.9, 88.56, 86.17),
      'dna-visualisation': percents(100, 103.91, 93.85, 93.67, 90.05, 93.71),
    },
  },
};

/** By workload. */
export const TABLE_V: Readonly<Record<string, Percents>> = {
  M1: percents(100, 121.55, 81.17, 72.13, 77.31, 80.82),
  M2: percents(100, 116.19, 79.94, 80.52, 77.12, 85.23),
  M3: percents(100, 101.86, 70.2, 66.36, 64.68, 70.4),
  M4: percents(100, 108, 92.13, 85.39, 84.99, 81.14),
  M5: percents(100, 109.43, 77.88, 74.32, 76.91, 75.98),
  M6: percents(100, 106.41, 63.57, 60, 60.1, 57.75),
  M7: percents(100, 123.53, 82.81, 70.31, 73.83, 70.04),
  M8: percents(100, 107.53, 88.76, 88.13, 88.19, 90.84),
  M9: percents(100, 104.77, 80.48, 92.53, 78.86, 80.11),
  M10: percents(100, 99.99, 78.41, 83.79, 79.59, 77.2),
};
