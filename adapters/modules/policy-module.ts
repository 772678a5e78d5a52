import { z } from 'zod';
import type {
  PlacementRequest,
  Policy,
  PolicyDefinition,
  Scoring,
} from '../../core/policies/policy';
import { PreferringHome } from '../../core/policies/preferring-home';
import type { ModuleName } from '../../core/registry/module-names';
import { Reads } from '../../core/view/reads';
import type { TrackedCall } from '../../core/view/tracked-call';
import type { ViewObserver } from '../../core/view/view-observer';
import { InputError, messageOf, parseInput } from '../../lib/input-error';
import { Random } from '../../lib/random';
import { scoringOf } from './decision';
import { estimatesFor } from './estimates';
import { callModule, commonExports, describe, functionSchema, settingsOf } from './module-exports';
import { plainCall, plainRequest } from './plain-data';
import type * as Plain from './policy-contract';

const exportsSchema = z.object({
  ...commonExports,
  holds: z.boolean().default(false),
  prefersUsualPlace: z.boolean().default(false),
  readsSamples: z.boolean().default(true),
  createPolicy: functionSchema<(tools: Plain.PolicyTools) => unknown>(
    'expected an exported function',
  ),
});

type Exports = z.output<typeof exportsSchema>;

/** The policy of a module with these exports. `path` names the module in messages. */
export function policyOfModule(exported: unknown, { path, pairs }: ModuleName): PolicyDefinition {
  const source = `cannot use the policy module ${path}`;
  const contract = parseInput(exportsSchema, { ...Object(exported) }, source);
  const settings = settingsOf(path, contract.settings, pairs);
  if (contract.prefersUsualPlace && !contract.readsSamples) {
    throw new InputError(`${source}: prefersUsualPlace needs the samples`);
  }
  const create = (random: Random): Policy => {
    const policy = new ModulePolicy(contract, { random: () => random.uniform(), settings });
    return contract.prefersUsualPlace ? new PreferringHome(policy) : policy;
  };
  try {
    // Tried now, so that a mistake shows before a long run, or before the agent connects.
    create(new Random('trial'));
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}`);
  }
  return { name: [path, ...pairs].join(':'), create };
}

class ModulePolicy implements Policy {
  readonly reads: Reads;
  readonly holds: boolean;
  readonly observer: Pick<ViewObserver, 'onSettled'> | undefined;
  private readonly own: Plain.Policy;
  /** Of `onCompleted`. It fails the next decision, since the view must finish its own work. */
  private failure: unknown = undefined;

  constructor(
    private readonly contract: Exports,
    tools: Plain.PolicyTools,
  ) {
    this.reads = contract.readsSamples ? Reads.Work : Reads.Profiles;
    this.holds = contract.holds;
    const created = callModule('createPolicy', () => contract.createPolicy(tools));
    this.own = Object(typeof created === 'function' ? { score: created } : created) as Plain.Policy;
    if (typeof this.own.score !== 'function') {
      throw new InputError(
        `createPolicy must return a function (got ${describe(created)}), or an object with one as score`,
      );
    }
    this.observer = this.own.onCompleted && { onSettled: (call) => this.tell(call) };
  }

  score(request: PlacementRequest): Scoring {
    const { failure, own } = this;
    this.failure = undefined;
    if (failure) throw failure;
    const { readsSamples } = this.contract;
    let isOpen = true;
    const estimates = estimatesFor(() => {
      if (!readsSamples) throw new Error('a module whose readsSamples is false has no estimates');
      if (!isOpen) throw new Error('estimates hold only during their own decision');
      return request;
    });
    try {
      const plain = plainRequest(request, readsSamples);
      const decision = callModule('scoring', () => own.score(plain, estimates));
      return scoringOf(decision, request.candidates.length, this.holds);
    } finally {
      isOpen = false;
    }
  }

  private tell(call: Readonly<TrackedCall>): void {
    // Its times are guesses, which the view does not learn from either.
    if (call.isMistimed) return;
    try {
      callModule('onCompleted', () => this.own.onCompleted!(plainCall(call)));
    } catch (error) {
      this.failure = error;
    }
  }
}
