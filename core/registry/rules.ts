// Every rule has one line here. Nothing else needs to name it.
export { autoscaled } from '../deadlines/autoscaled/rules';
export { chRlu } from '../policies/ch-rlu';
export { earliestFinish } from '../policies/earliest-finish';
export { earliestFinishHold } from '../policies/earliest-finish-hold';
export { greedy } from '../policies/greedy';
export { hashing } from '../policies/hashing';
export { hermod } from '../policies/hermod';
export { hiku } from '../policies/hiku';
export { hikuHold } from '../policies/hiku-hold';
export { leastConnections } from '../policies/least-connections';
export { powerOfTwo } from '../policies/power-of-two';
export { roundRobin } from '../policies/round-robin';
export { staticRank } from '../policies/static-rank';
export { uniformRandom } from '../policies/uniform-random';
export { fixed, fixedAll } from '../workflows/fixed-plans';
