/** One invoker's cores, or the Docker daemon's, as the host that they are on sees them. */
export interface Tenant {
  /** What it would use if it were alone there. */
  readonly wantedCores: number;
  allow(cores: number): void;
}

/** A machine whose cores several invokers share evenly, each up to its own quota. */
export class SharedHost {
  private readonly tenants: Tenant[] = [];

  constructor(readonly cores: number) {}

  join(tenant: Tenant): void {
    this.tenants.push(tenant);
  }

  /** Max-min fairness. Call it whenever a tenant's want changes. */
  divide(): void {
    const byWant = [...this.tenants].sort((a, b) => a.wantedCores - b.wantedCores);
    let freeCores = this.cores;
    byWant.forEach((tenant, index) => {
      const cores = Math.min(tenant.wantedCores, freeCores / (byWant.length - index));
      freeCores -= cores;
      tenant.allow(cores);
    });
  }
}
