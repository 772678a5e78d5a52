import { z } from 'zod';
import { InputError } from '../../lib/input-error';
import { PROTOCOL_VERSION } from './controller-messages';
import type { ControllerReport } from './reports';

/** The key that tells the controllers which calls to ask about; see docs/formats.md. */
export const ROLLOUT_MODES = ['on', 'shadow', 'off', 'experiment'] as const;
export const DEFAULT_WINDOW_MS = 300_000;

/** The fallbacks that the roll-out itself orders, and that are therefore no fault. */
export const ROLLOUT_FALLBACKS: readonly string[] = ['off', 'shadow', 'not-enrolled', 'experiment'];

export const rolloutSchema = z
  .object({
    v: z.literal(PROTOCOL_VERSION),
    mode: z.enum(ROLLOUT_MODES),
    /**
     * Null means all namespaces. A hand-typed key may leave the field out, which must not be read
     * as all.
     */
    namespaces: z.array(z.string()).nullable().optional(),
    experiment: z
      .object({ sinceMs: z.int().nonnegative(), windowMs: z.int().positive() })
      .nullable()
      .default(null),
  })
  .refine(({ mode, experiment }) => mode !== 'experiment' || experiment !== null);

export type Rollout = z.output<typeof rolloutSchema>;
export type StoredRollout = Rollout | 'unset' | 'malformed';
/** Null means all namespaces, and undefined that they are not known. */
export type Namespaces = Rollout['namespaces'];
type InForce = Pick<ControllerReport, 'mode' | 'namespaces'>;

export interface RolloutChange {
  readonly mode: Rollout['mode'];
  /** Left out, it stays as it is. So does the window. */
  readonly namespaces?: Namespaces;
  readonly windowMs?: number;
}

/** The key after a change. `controllers` are the live ones, and `nowMs` is on Redis's clock. */
export function changeRollout(
  stored: StoredRollout,
  controllers: readonly InForce[],
  change: RolloutChange,
  nowMs: number,
): Rollout {
  const { mode } = change;
  const namespaces =
    change.namespaces === undefined ? namespacesSoFar(stored, controllers) : change.namespaces;
  if (namespaces === undefined && mode !== 'off') {
    throw new InputError(
      'neither the setting nor the controllers tell which namespaces are enrolled; ' +
        'give --namespaces or --all-namespaces',
    );
  }
  const rollout: Rollout = { v: PROTOCOL_VERSION, mode, namespaces, experiment: null };
  if (mode !== 'experiment') return rollout;

  const old = typeof stored === 'object' && stored.mode === 'experiment' ? stored : undefined;
  const windowMs = change.windowMs ?? old?.experiment?.windowMs ?? DEFAULT_WINDOW_MS;
  // Repeating the command must not throw away what has been tallied.
  const goesOn = old?.experiment?.windowMs === windowMs && sameList(old.namespaces, namespaces);
  return { ...rollout, experiment: goesOn ? old.experiment : { sinceMs: nowMs, windowMs } };
}

/** The order of the windows is stock, model, model, stock, as the plugin has it. */
export function isModelWindow(
  { sinceMs, windowMs }: NonNullable<Rollout['experiment']>,
  atMs: number,
): boolean {
  return [1, 2].includes(Math.floor((atMs - sinceMs) / windowMs) % 4);
}

export function follows(controller: InForce, rollout: InForce): boolean {
  if (controller.mode !== rollout.mode) return false;
  const canCompare = controller.namespaces !== undefined && rollout.namespaces !== undefined;
  return !canCompare || sameList(controller.namespaces, rollout.namespaces);
}

function namespacesSoFar(stored: StoredRollout, controllers: readonly InForce[]): Namespaces {
  if (typeof stored === 'object' && stored.namespaces !== undefined) return stored.namespaces;
  const reported = controllers[0]?.namespaces;
  if (!controllers.every(({ namespaces }) => sameList(namespaces, reported))) return undefined;
  // A controller may report "all" only because the key left the list out, which is not the
  // operator's choice.
  return reported === null && stored !== 'unset' ? undefined : reported;
}

function sameList(a: Namespaces, b: Namespaces): boolean {
  if (!a || !b) return a === b;
  const names = new Set(a);
  return names.size === new Set(b).size && b.every((name) => names.has(name));
}
