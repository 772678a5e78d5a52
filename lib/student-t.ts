const BISECTIONS = 40;

/** The t that Student's distribution stays within, on both sides, with chance `confidence`. */
export function criticalT(confidence: number, wholeDegrees: number): number {
  let [low, high] = [0, Math.PI / 2];
  for (let step = 0; step < BISECTIONS; step++) {
    const angle = (low + high) / 2;
    if (chanceWithin(angle, wholeDegrees) < confidence) low = angle;
    else high = angle;
  }
  return Math.sqrt(wholeDegrees) * Math.tan(high);
}

/** Abramowitz and Stegun, 26.7.3 and 26.7.4, where `angle` is atan(t / √degrees). */
function chanceWithin(angle: number, degrees: number): number {
  const isOdd = degrees % 2 === 1;
  const cosine = Math.cos(angle);
  let series = 0;
  let term = isOdd ? cosine : 1;
  for (let power = isOdd ? 1 : 0; power <= degrees - 2; power += 2) {
    series += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
}
