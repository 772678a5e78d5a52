import { describePause } from '../../core/protocol/keeper-pauses';
import type { Namespaces, StoredRollout } from '../../core/protocol/rollout';
import { printable } from '../../lib/printable';
import type { RolloutState } from '../../operations/rollout/run-rollout';

export function formatRollout({ rollout, controllers, redisFull }: RolloutState): string {
  const lines = controllers.map(
    ({ id, mode, namespaces, isLive, ageMs }) =>
      `Controller ${id}: ${mode}${forWhom(namespaces)}` +
      (isLive ? '' : ` (silent for ${Math.round(ageMs / 1000)} s)`),
  );
  if (lines.length === 0) lines.push('No controller has reported.');
  if (typeof rollout === 'object' && rollout.namespaces && rollout.mode !== 'off') {
    lines.push(`No keeper of containers is in force, since ${describePause('not-enrolled')}.`);
  }
  if (redisFull) {
    lines.push(
      `Redis is full (${redisFull}). Until it has room, controllers cannot report, ` +
        'and OpenWhisk places every call.',
    );
  }
  return [`Setting: ${describe(rollout)}`, ...lines].map(printable).join('\n');
}

function describe(rollout: StoredRollout): string {
  if (rollout === 'unset') return 'none, so each plugin follows its own settings';
  if (rollout === 'malformed') return 'malformed; give a mode to write it anew';
  const { mode, namespaces, experiment } = rollout;
  const windows = mode === 'experiment' ? `, in windows of ${experiment!.windowMs / 1000} s` : '';
  return `${mode}${forWhom(namespaces)}${windows}`;
}

function forWhom(namespaces: Namespaces): string {
  if (namespaces === undefined) return '';
  return ` for ${namespaces ? namespaces.join(', ') || 'no namespace' : 'all namespaces'}`;
}
