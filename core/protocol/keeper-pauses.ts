/** Why a keeper is not in force, in words that follow "since". */
const WORDS = {
  standby: 'this agent is not the active one',
  'no-controller': 'no controller reports',
  'shared-prefix': 'two clusters share the prefix',
  off: 'the roll-out is off',
  shadow: 'the roll-out is in shadow mode',
  'not-enrolled': 'not all namespaces are enrolled, and all share the pools',
  experiment: "it is stock's window of the experiment",
  guard: 'the guard has tripped',
} as const;

export type KeeperPause = keyof typeof WORDS;

export const KEEPER_PAUSES = Object.keys(WORDS) as KeeperPause[];

export function describePause(pause: KeeperPause): string {
  return WORDS[pause];
}
