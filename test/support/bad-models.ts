import { linearModel } from './linear-model';

/** Well-formed, prompt, and always for the busiest invoker. */
export const herdingModel = () => linearModel({ calls_above_fewest: 1 });
export const nanModel = () => linearModel({ warm: NaN });
export const threeOutputModel = () => linearModel({}, {}, {});
/** Finite on inputs of 0.5, and not once an invoker has no sample. */
export const modelThatFailsItsTrial = () => linearModel({ sample_missing: 3e38, bias: 1e38 });
/** Finite until a sample shows a host that is wholly busy, which no trial has. */
export const modelThatFailsLater = () => linearModel({ busy_share: 3e38, bias: 1e38 });
