// What a policy module sees and gives. Users compile against these types, so a field may be added
// but never changed; docs/modules.md is their manual.

/** The defaults of a module's settings. */
export type Settings = Readonly<Record<string, number | boolean | string>>;

export interface Action {
  /** `owner/[package/]action`. */
  readonly name: string;
  /** The namespace that calls it. */
  readonly caller: string;
  readonly memoryMb: number;
  readonly timeoutMs: number;
  readonly maxConcurrent: number;
}

/** A collector's latest sample of its host. */
export interface Sample {
  readonly intervalMs: number;
  readonly cores: number;
  readonly memoryTotalBytes: number;
  readonly cpuPressure: number | null;
  readonly metrics: Readonly<Record<string, number>>;
  /** The metrics that could not be read, and are 0. */
  readonly missing: readonly string[];
}

/** An invoker that may take the call. */
export interface Candidate {
  readonly id: number;
  readonly memoryMb: number;
  /** Negative past capacity. */
  readonly unreservedMb: number;
  readonly callsInFlight: number;
  /** How many calls of this action would find a warm container. */
  readonly warmSlots: number;
  /** Whether the controller would find a free slot for this action. */
  readonly hasRoom: boolean;
  readonly sample: Sample | null;
}

export interface Holding {
  readonly heldMs: number;
  /** How much longer the call may wait. At 0 it goes, whatever the policy says. */
  readonly leftMs: number;
  /** The held calls of its action, itself included; of shorter actions; and of all. */
  readonly ownCalls: number;
  readonly shorterCalls: number;
  readonly allCalls: number;
}

/** One call to be placed. */
export interface PlacementRequest {
  readonly callId: string;
  /** Only differences mean anything. */
  readonly nowMs: number;
  readonly action: Action;
  /** What its calls have taken, contention included. Each is null until it is known. */
  readonly profile: { readonly runMs: number | null; readonly startMs: number | null };
  /** In order of id, and never empty. */
  readonly candidates: readonly Candidate[];
  /** Null unless the module holds, and the plugin has room to hold this call. */
  readonly holding: Holding | null;
}

/** What an action takes alone on an average invoker. An unknown one is taken to be like the rest. */
export interface Demand {
  readonly runMs: number;
  /** What a cold start adds. */
  readonly startMs: number;
  /** The cores that a run keeps busy. */
  readonly threads: number;
  readonly callsPerMs: number;
  /** Busy or idle, in the whole cluster. */
  readonly containers: number;
  readonly lastInvoker: number | null;
}

/** What would happen if the call went to one invoker, and no other call came. */
export interface PlacementEstimate {
  /** Whether it would wait in the invoker's run buffer. */
  readonly mustQueue: boolean;
  readonly coldChance: number;
  /** Until its result. */
  readonly ownMs: number;
  /** The sum of what it would add to the calls that are there. */
  readonly causedMs: number;
}

/** What the choice would cost, with later calls. The network `whiskrank` corrects this estimate. */
export interface Prospect {
  readonly costMs: number;
  /** The value of the containers that it would evict, and of the one that it would leave. */
  readonly lossMs: number;
  readonly gainMs: number;
  /** How much less it would cost to hold the call. It may be minus infinity. */
  readonly savedByWaitingMs: number;
  /** How far off the costs may be. */
  readonly doubtMs: number;
}

export interface ContainerFacts {
  readonly action: Action;
  readonly isBusy: boolean;
  /** When its last call was dispatched. */
  readonly lastUsedMs: number;
}

export interface InvokerEstimate {
  readonly cores: number;
  /** How many times as long as an average invoker it takes. */
  readonly pace: number;
  /** The cores that its calls want, and those that other load does. */
  readonly wantedCores: number;
  readonly outsideThreads: number;
  readonly startingCalls: number;
  /** Until the first and the last of its running calls end. */
  readonly firstEndMs: number;
  readonly lastEndMs: number;
  /** For this action: how many calls fit at once, and what one takes there alone. */
  readonly slots: number;
  readonly runMs: number;
  readonly startMs: number;
  readonly energyJoules: number | null;
  /** Its place in OpenWhisk's own search for this action. The action's home has 0. */
  readonly stockRank: number;
  /** As its collector declares it: `hardware`, `zone`, `node`, `price` and the watts. */
  readonly machine: Readonly<Record<string, string | number | undefined>>;
  /** When any invoker of its node was last sent a call. */
  readonly nodeLastUsedMs: number;
  readonly containers: readonly ContainerFacts[];
  /** Those that a cold start of this action would evict. */
  readonly victims: readonly ContainerFacts[];
}

type OfCandidate<Result> = (candidate: Pick<Candidate, 'id'>) => Result;

/** What the built-in rules read. Each is worked out when it is asked for, during the decision. */
export interface Estimates {
  /** `earliest-finish`'s estimate. */
  readonly placement: OfCandidate<
    PlacementEstimate & { readonly warm: boolean; readonly waitMs: number }
  >;
  /** The same for a run buffer of any length, with the calls that this one would make late. */
  readonly backlog: OfCandidate<PlacementEstimate & { readonly endangeredCalls: number }>;
  readonly prospect: OfCandidate<Prospect>;
  readonly invoker: OfCandidate<InvokerEstimate>;
  /** Of the call's own action, unless another is named. */
  readonly demand: (actionName?: string) => Demand;
  /** Until the action's busy containers could take its first and its last held call. */
  readonly warmWait: () => { readonly firstMs: number; readonly lastMs: number };
  /** Until the call's deadline. It is infinite if there is none. */
  readonly timeLeftMs: () => number;
  /** A network's inputs, such as `whiskrank-50`: a row for each candidate, one after another. */
  readonly features: (inputSet: string) => Float32Array;
}

/** One finite number for each candidate. The highest wins, and the lowest id among equals. */
export type Scores = readonly number[] | Float64Array | Float32Array;

export type Decision = Scores | { readonly scores: Scores; readonly hold?: boolean };

export type Score = (request: PlacementRequest, estimates: Estimates) => Decision;

export interface CompletedCall {
  readonly callId: string;
  readonly action: Action;
  readonly invoker: number;
  readonly completedAtMs: number;
  /** From its arrival, with any hold. */
  readonly completionMs: number;
  readonly heldMs: number;
  readonly cold: boolean;
  /** The run alone. Null if no timing record came. */
  readonly runMs: number | null;
  /** The platform failed it. An error of the action's own is no failure. */
  readonly failed: boolean;
}

export interface Policy {
  readonly score: Score;
  /** Hears of every call of the cluster, whoever placed it. */
  readonly onCompleted?: (call: CompletedCall) => void;
}

export interface PolicyTools<Own = Settings> {
  /** Uniform in (0, 1). In the simulator it follows the seed. */
  readonly random: () => number;
  readonly settings: Own;
}

export type CreatePolicy<Own = Settings> = (tools: PolicyTools<Own>) => Score | Policy;

/** A policy module's exports. */
export interface PolicyModule {
  readonly version: 1;
  readonly settings?: Settings;
  /** Whether it may hold calls. */
  readonly holds?: boolean;
  /** Whether a cold start goes to the action's usual place, where that is about as good. */
  readonly prefersUsualPlace?: boolean;
  /** False makes the simulation faster, but leaves no samples and no estimates. */
  readonly readsSamples?: boolean;
  createPolicy(tools: PolicyTools): Score | Policy;
}
