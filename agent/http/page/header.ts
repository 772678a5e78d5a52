import { namespacesText } from '../../../core/protocol/reports';
import { markup, type Content, type Markup } from '../../../lib/markup';
import type { RolloutInForce } from '../../rollout-in-force';
import type { Summary } from '../../status';
import { badge } from './parts';

const HASH_SHOWN = 12;
const KAFKA_TONES = { connected: 'good', unreachable: 'warn', off: 'plain' } as const;

const MODE_NOTICES = {
  on: undefined,
  off: ['warn', 'WhiskRank is switched off.', 'OpenWhisk places every call by its own rule.'],
  shadow: [
    'warn',
    'WhiskRank is in shadow mode.',
    'OpenWhisk places every call. The agent only notes what it would have done.',
  ],
  experiment: ['plain', 'An experiment is running.', 'OpenWhisk and the agent take turns.'],
  mixed: [
    'warn',
    'The controllers differ on the roll-out.',
    'If that lasts, run whiskrank doctor.',
  ],
  unknown: [
    'bad',
    'No controller reports to this Redis.',
    'So no call is known to reach the agent. Run whiskrank doctor.',
  ],
} as const;

/** Only an agent that places every call has a header in green. */
export function headerOf(summary: Summary, { mode, namespaces }: RolloutInForce): Markup {
  const { ready, role, version, policy, model, guardTripped, kafka } = summary;
  const placesAll = ready && role === 'active' && mode === 'on' && !namespaces && !guardTripped;
  const usual = placesAll ? 'good' : 'plain';
  return markup`<h1>WhiskRank <small>${version}</small></h1>
${badge(MODE_NOTICES[mode]?.[0] ?? usual, `roll-out ${mode}${namespaces && mode !== 'off' ? ', in part' : ''}`)}
${badge(role === 'active' ? usual : 'warn', role)}
${badge('plain', markup`policy <b>${policy}</b>`)}
${model && badge('plain', markup`model <code>${model.slice(0, HASH_SHOWN)}</code>`)}
${guardTripped ? badge('bad', 'guard tripped') : badge('plain', 'guard not tripped')}
${badge(KAFKA_TONES[kafka], `Kafka ${kafka}`)}`;
}

export function noticesOf(summary: Summary, { mode, namespaces }: RolloutInForce): Content {
  const { ready, role, guardTripped, bannedNamespaces } = summary;
  if (!ready) {
    const text = 'It cannot reach Redis, or is still catching up, and answers no call.';
    return notice('bad', 'This agent is not ready.', text);
  }
  const ofStandby =
    "It follows the cluster and answers no call. Calls are on the active one's page.";
  const whose =
    bannedNamespaces.count > 0 ? `the calls of ${namespacesText(bannedNamespaces)}` : 'all calls';
  const ofGuard = `The policy's choices were far worse than OpenWhisk's, which places ${whose} for now.`;
  const ofMode: readonly [string, string, string] | undefined = MODE_NOTICES[mode];
  const enrolled = namespaces && mode !== 'off' && (namespacesText(namespaces) || 'no namespace');
  return [
    role === 'standby' && notice('warn', 'This agent is a standby.', ofStandby),
    guardTripped && notice('bad', 'The guard has tripped.', ofGuard),
    ofMode && notice(...ofMode),
    enrolled &&
      notice('plain', `The roll-out covers ${enrolled}.`, "OpenWhisk places all others' calls."),
  ];
}

function notice(tone: string, title: string, text: string): Markup {
  return markup`<p class="notice ${tone}"><b>${title}</b> ${text}</p>`;
}
