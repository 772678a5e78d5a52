import type { ControllerReport } from './reports';

export const RIVAL_REMEDY =
  'Give each cluster its own WHISKRANK_REDIS_PREFIX, on its controllers, agents and collectors, ' +
  'and each controller of a cluster its own id.';

const WHO = {
  other: (id: string) => `controller ${id} of another OpenWhisk cluster`,
  same: (id: string) => `a newer controller ${id} of the same cluster`,
  unknown: (id: string) => `another controller ${id}, of the same cluster or another,`,
};

/** A sentence for each controller that has stepped aside; see docs/architecture.md. */
export function describeRivals(reports: readonly (ControllerReport & { id: string })[]): string[] {
  return reports.flatMap(({ id, rival }) =>
    rival
      ? `Controller ${id} leaves every call to OpenWhisk, because ` +
        `${WHO[rival.cluster](rival.controller)} uses this Redis and prefix too.`
      : [],
  );
}
