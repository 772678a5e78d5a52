// What `import ... from 'whiskrank'` gives; docs/library.md is its manual.
export type * from '../adapters/modules/keeper-contract';
export type * from '../adapters/modules/policy-contract';
export type { CallResult } from '../core/episodes/call-result';
export type { ClusterUsage } from '../core/episodes/environment';
export { InputError } from '../lib/input-error';
export type { Entrant } from './entrants';
export { loadScenario, type Comparison, type Scenario, type ScenarioOptions } from './scenario';
export type { Step } from './steps';
