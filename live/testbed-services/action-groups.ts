import { existsSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PERIOD_US = 100_000;
/**
 * Half the default weight in each version of cgroups, so that on a busy host the services get the
 * CPU before the actions.
 */
const ACTION_SHARES = 512;
const ACTION_WEIGHT = 50;

/** One cgroup for each invoker's action containers, under one for the testbed. */
export class ActionGroups {
  private readonly name: string;
  private readonly isVersion2: boolean;

  /** `driver` is Docker's cgroup driver. */
  constructor(
    private readonly root: string,
    private readonly driver: string,
    project: string,
  ) {
    // To systemd a hyphen means nesting. Doubling underscores keeps `a-b` and `a_b` apart.
    this.name = `whiskrank_${project.replaceAll('_', '__').replaceAll('-', '_')}`;
    this.isVersion2 = existsSync(join(root, 'cgroup.controllers'));
  }

  /** For `docker run --cgroup-parent`. */
  dockerParent(id: number): string {
    return this.driver === 'systemd' ? `${this.name}-invoker${id}.slice` : this.path(id);
  }

  /** The path of that group within a cgroup hierarchy. */
  path(id: number): string {
    const leaf = this.driver === 'systemd' ? this.dockerParent(id) : `invoker${id}`;
    return `${this.topPath}/${leaf}`;
  }

  /** Sets or lifts an invoker's quota. Throws unless Docker has made the group and it is writable. */
  limit(id: number, quotaCores: number | undefined): void {
    const quotaUs = quotaCores === undefined ? undefined : Math.round(quotaCores * PERIOD_US);
    if (this.isVersion2) {
      this.set(join(this.path(id), 'cpu.max'), `${quotaUs ?? 'max'} ${PERIOD_US}`);
      this.set(join(this.topPath, 'cpu.weight'), ACTION_WEIGHT);
    } else {
      this.set(join('cpu', this.path(id), 'cpu.cfs_period_us'), PERIOD_US);
      this.set(join('cpu', this.path(id), 'cpu.cfs_quota_us'), quotaUs ?? -1);
      this.set(join('cpu', this.topPath, 'cpu.shares'), ACTION_SHARES);
    }
  }

  /** Removes the groups, which must be empty. Slices are systemd's to remove, and stay. */
  remove(): void {
    if (this.driver === 'systemd') return;
    const hierarchies = this.isVersion2 ? [''] : readdirSync(this.root);
    for (const hierarchy of hierarchies) removeTree(join(this.root, hierarchy, this.topPath));
  }

  private get topPath(): string {
    return this.driver === 'systemd' ? `/${this.name}.slice` : `/${this.name}`;
  }

  /** Writing a quota starts a new period with a full budget, so an equal value is left alone. */
  private set(file: string, value: string | number): void {
    const path = join(this.root, file);
    if (readFileSync(path, 'utf8').trim() !== String(value)) writeFileSync(path, String(value));
  }
}

/** A cgroup's files cannot be deleted; they go with their folder. */
function removeTree(folder: string): void {
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) removeTree(join(folder, entry.name));
  }
  rmdirSync(folder);
}
