import { InputError } from '../../lib/input-error';

export const CPU_MODES = ['cores', 'quota', 'shared'] as const;
export type CpuMode = (typeof CPU_MODES)[number];

/** Kept back for the controller, the invokers' JVMs, Kafka, CouchDB and the agent. */
const SERVICE_CORES = 2;
/** On a small host they get this share instead. */
const MAX_SERVICE_SHARE = 0.3;
/** The kernel takes no quota under 1 ms in a period of 100 ms. */
const MIN_QUOTA_CORES = 0.01;

export interface CpuRequest {
  readonly mode: CpuMode | 'auto';
  readonly invokers: number;
  readonly hostCores: number;
  /** Whether Docker can pin a container to cores. */
  readonly canPin: boolean;
  /** Whether the invokers' cgroups take a quota. */
  readonly canLimit: boolean;
}

export interface CpuPlan {
  readonly mode: CpuMode;
  /** In the mode `cores`, each invoker's range, such as `2-3`. */
  readonly coreRanges?: readonly string[];
  /** In the mode `quota`, what each invoker gets. */
  readonly quotaCores?: number;
  readonly summary: string;
}

/** Without CPU of their own, invokers on one host are alike, and placement hardly matters. */
export function planCpu(request: CpuRequest): CpuPlan {
  const { invokers, hostCores, canPin, canLimit } = request;
  const mode = request.mode === 'auto' ? bestMode(request) : request.mode;
  if (mode === 'shared') {
    const summary =
      'WARNING: the invokers have neither cores nor a quota of their own, so placement has ' +
      'little effect. Do not compare policies on this testbed.';
    return { mode, summary };
  }
  if (mode === 'quota') {
    if (!canLimit) throw new InputError('WHISKRANK_CPU: no quota can be set on this host');
    const actionCores = hostCores - Math.min(SERVICE_CORES, MAX_SERVICE_SHARE * hostCores);
    const quotaCores = Math.max(MIN_QUOTA_CORES, Number((actionCores / invokers).toFixed(2)));
    return { mode, quotaCores, summary: `Each invoker has a quota of ${quotaCores} cores.` };
  }
  if (!canPin) throw new InputError('WHISKRANK_CPU: this Docker cannot pin containers to cores');
  if (hostCores < invokers) {
    throw new InputError(`WHISKRANK_CPU: ${invokers} invokers cannot share out ${hostCores} cores`);
  }
  const each = Math.max(1, Math.floor((hostCores - SERVICE_CORES) / invokers));
  const coreRanges = Array.from({ length: invokers }, (_, id) => {
    const first = hostCores - (invokers - id) * each;
    return each === 1 ? `${first}` : `${first}-${first + each - 1}`;
  });
  return { mode, coreRanges, summary: `The invokers have the cores ${coreRanges.join(', ')}.` };
}

function bestMode({ invokers, hostCores, canPin, canLimit }: CpuRequest): CpuMode {
  if (canPin && hostCores >= invokers + SERVICE_CORES) return 'cores';
  if (canLimit) return 'quota';
  return canPin && hostCores >= invokers ? 'cores' : 'shared';
}
