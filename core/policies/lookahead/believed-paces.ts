import type { FunctionDemand } from '../../view/function-demands';
import type { InvokerState } from '../../view/invoker-state';

/** This many standard deviations of a pace's distance from the mean are put down to chance. */
const DEVIATIONS = 2;

/**
 * The pace of each candidate for this call, on the scale of the forecasts' paces. They differ only as
 * far as that is confirmed, since an error of a tenth in a long run would outweigh a cold start.
 */
export function believedPaces(
  candidates: readonly InvokerState[],
  forecastPaces: readonly number[],
  demand: FunctionDemand,
): number[] {
  let [ofForecasts, confirmed] = [0, 0];
  candidates.forEach(({ work }, index) => {
    ofForecasts += Math.log(forecastPaces[index]!) / candidates.length;
    confirmed += work.confirmedPace.mean / candidates.length;
  });
  // A function that only waits is no quicker on a fast machine.
  const computeShare = Math.min(1, demand.threads);
  return candidates.map(({ work: { confirmedPace } }) => {
    const distance = confirmedPace.mean - confirmed;
    const beyondChance = Math.abs(distance) - DEVIATIONS * Math.sqrt(confirmedPace.variance);
    return Math.exp(ofForecasts + Math.sign(distance) * Math.max(0, beyondChance) * computeShare);
  });
}
