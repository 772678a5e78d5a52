import type { Provenance } from '../provenance';

/** Enough to tell files apart, and short enough for a line under a chart. */
const DIGEST_DIGITS = 12;

export function provenanceText({ version, inputs }: Provenance): string {
  const digests = Object.entries(inputs).flatMap(([name, sha256]) =>
    sha256 === undefined ? [] : [`${name} ${sha256.slice(0, DIGEST_DIGITS)}`],
  );
  return `WhiskRank ${version}${digests.length > 0 ? `; SHA-256 of ${digests.join(', ')}` : ''}.`;
}

interface Cited extends Provenance {
  readonly simulated: boolean;
  readonly scenario: string;
  readonly overrides?: readonly string[];
  readonly arrivals?: string;
  readonly episodes: number;
  readonly seed: number;
}

/** What a chart that has left its page must still say of its figures. */
export function sourceOf(run: Cited): string {
  const { simulated, scenario, overrides = [], arrivals, episodes, seed } = run;
  const facts = [
    [`scenario ${scenario}`, ...overrides].join(', '),
    ...(arrivals === undefined ? [] : [`arrivals: ${arrivals}`]),
    `episodes: ${episodes}`,
    `seed ${seed}`,
  ];
  const kind = simulated ? 'Simulated' : 'Measured on real OpenWhisk';
  return `${kind}: ${facts.join('; ')}. ${provenanceText(run)}`;
}
