import { sum } from '../../lib/statistics';

/** One invoker's cores, or the Docker daemon's, as the host that they are on sees them. */
export interface Tenant {
  /** What it would use if it were alone there. */
  readonly wantedCores: number;
  readonly weight: number;
  allow(cores: number): void;
}

/** A machine whose cores several invokers share by weight, each up to its own quota. */
export class SharedHost {
  private readonly tenants: Tenant[] = [];

  constructor(readonly cores: number) {}

  join(tenant: Tenant): void {
    this.tenants.push(tenant);
  }

  /** Weighted max-min fairness. Call it whenever a tenant's want changes. */
  divide(): void {
    const appetiteOf = ({ wantedCores, weight }: Tenant): number => wantedCores / weight;
    let freeCores = this.cores;
    let weight = sum(this.tenants.map((tenant) => tenant.weight));
    for (const tenant of this.tenants.toSorted((a, b) => appetiteOf(a) - appetiteOf(b))) {
      const cores = Math.min(tenant.wantedCores, (freeCores * tenant.weight) / weight);
      freeCores -= cores;
      weight -= tenant.weight;
      tenant.allow(cores);
    }
  }
}
