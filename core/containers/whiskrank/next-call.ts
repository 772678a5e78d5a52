import { mean } from '../../../lib/statistics';
import { findAppointments, type Appointment } from './appointments';

export const LONGEST_GAP_MS = 4 * 3_600_000;
const LONGEST_WAIT_MS = 100 * LONGEST_GAP_MS;
const AGES_MS: readonly number[] = [
  0,
  ...Array.from({ length: 44 }, (_, step) => LONGEST_GAP_MS / 1.3 ** (43 - step)),
];
/** For an action that has had one call. */
const FIRST_GAP_MS = 120_000;
/** A gap of any length is possible. That counts as this many gaps, beside those that were seen. */
const UNSEEN_GAPS = 0.5;
/** Of the blur around each gap, in natural logarithms. */
const LEAST_BLUR = 0.2;
/** A logistic distribution's standard deviation over its scale. */
const LOGISTIC_DEVIATION = Math.PI / Math.sqrt(3);
/** In an appointment this short, the call is taken to come at the very end. */
const SHARP_MS = 2000;
/** An invoker looks at the terms twice a second, and a resume may wait for Docker. */
const RESUME_LEAD_MS = 1500;

/** When an action's next call will come, from the gaps between its latest. Ages count from its last. */
export class NextCall {
  readonly appointments: readonly Appointment[];
  private readonly shape: number;
  private readonly typicalGapMs: number;
  /** For each gap outside the appointments, its length to the power of `-shape`. */
  private readonly scales: readonly number[];

  constructor(gapsMs: readonly number[]) {
    const { appointments, otherGapsMs } = findAppointments(gapsMs);
    this.appointments = appointments;
    this.typicalGapMs = Math.exp(mean(gapsMs.map(Math.log))) || FIRST_GAP_MS;
    this.shape = LOGISTIC_DEVIATION / blurOf(otherGapsMs);
    this.scales = otherGapsMs.map((gapMs) => gapMs ** -this.shape);
  }

  /** The chance of a call in the appointment, once none has come before it. */
  chanceOf(appointment: Appointment): number {
    return appointment.gaps / this.laterGaps(appointment.fromMs);
  }

  /**
   * For each age, how long a container must then be kept for each call that it gets, if it is given up
   * at the best moment. That is the inverse of the Gittins index. A call in an appointment counts
   * `worthOf` it, until `leadMs` before the appointment.
   */
  waitsPerCall(
    worthOf: (appointment: Appointment) => number,
    leadMs: number,
  ): { agesMs: number[]; waitsMs: number[] } {
    const { appointments } = this;
    const edgesMs = appointments.flatMap(({ fromMs, toMs }) => {
      const leadFromMs = Math.max(1, fromMs - leadMs);
      return [leadFromMs - 1, leadFromMs, fromMs, toMs - 1, toMs];
    });
    const agesMs = [...new Set([...AGES_MS, ...edgesMs])].sort((a, b) => a - b);
    const later = agesMs.map((ageMs) => this.laterGaps(ageMs));
    const counted = [...later];
    const count = (appointment: Appointment, sign: 1 | -1): void => {
      const weight = sign * (1 - worthOf(appointment));
      agesMs.forEach((ageMs, at) => (counted[at]! += weight * laterIn(appointment, ageMs)));
    };
    const distant = appointments.filter((one) => worthOf(one) < 1);
    for (const appointment of distant) count(appointment, -1);
    const waitsMs = agesMs.map((ageMs, from) => {
      while (distant[0] && ageMs >= distant[0].fromMs - leadMs) count(distant.shift()!, 1);
      let keptMs = 0;
      let leastMs = LONGEST_WAIT_MS;
      for (let to = from + 1; to < agesMs.length; to++) {
        keptMs += ((agesMs[to]! - agesMs[to - 1]!) * (later[to]! + later[to - 1]!)) / 2;
        const calls = counted[from]! - counted[to]!;
        if (keptMs < leastMs * calls) leastMs = keptMs / calls;
      }
      return leastMs;
    });
    return { agesMs, waitsMs };
  }

  /**
   * The ages at which the container should be running: around each likely sharp appointment, and
   * wherever other calls come at a rate of one in `waitMs` or more.
   */
  runningSpans(
    isLikely: (appointment: Appointment) => boolean,
    waitMs: number,
  ): [number, number][] {
    const sharp = this.appointments.filter(isSharp);
    const spans: [number, number][] = [];
    for (let at = 1; waitMs > 0 && at < AGES_MS.length; at++) {
      const [fromMs, toMs] = [AGES_MS[at - 1]!, AGES_MS[at]!];
      const later = this.laterGaps(fromMs);
      let calls = later - this.laterGaps(toMs);
      for (const one of sharp) calls -= laterIn(one, fromMs) - laterIn(one, toMs);
      if (calls * waitMs < later * (toMs - fromMs)) continue;
      if (spans.at(-1)?.[1] === fromMs) spans.at(-1)![1] = toMs;
      else spans.push([fromMs, toMs]);
    }
    for (const { fromMs, toMs } of sharp.filter(isLikely))
      spans.push([fromMs - RESUME_LEAD_MS, toMs]);
    return spans;
  }

  /** How many of the gaps last beyond the age. Each irregular one is a log-logistic blur. */
  private laterGaps(ageMs: number): number {
    let gaps = UNSEEN_GAPS / (1 + ageMs / this.typicalGapMs);
    const power = ageMs ** this.shape;
    for (const scale of this.scales) gaps += 1 / (1 + power * scale);
    for (const appointment of this.appointments) gaps += laterIn(appointment, ageMs);
    return gaps;
  }
}

function isSharp({ fromMs, toMs }: Appointment): boolean {
  return toMs - fromMs <= SHARP_MS;
}

function laterIn(appointment: Appointment, ageMs: number): number {
  const { fromMs, toMs, gaps } = appointment;
  if (ageMs >= toMs) return 0;
  return isSharp(appointment) ? gaps : gaps * Math.min(1, (toMs - ageMs) / (toMs - fromMs));
}

/** Silverman's rule of thumb, with one more gap that is far from the others. */
function blurOf(gapsMs: readonly number[]): number {
  if (gapsMs.length === 0) return 1;
  const logs = gapsMs.map(Math.log);
  const middle = mean(logs);
  const variance = mean(logs.map((log) => (log - middle) ** 2)) + 1 / logs.length;
  return Math.max(LEAST_BLUR, Math.sqrt(variance) * logs.length ** -0.2);
}
