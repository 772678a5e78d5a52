/* global process, fetch, AbortSignal, btoa */

const PLAN_TIMEOUT_MS = 2000;
const STAGE_TIMEOUT_MS = 55_000;

/** Each stage's width. A run must not depend on the agent, so without an answer it is 1. */
async function askReplicas(agent) {
  try {
    const signal = AbortSignal.timeout(PLAN_TIMEOUT_MS);
    return (await (await fetch(`${agent}/workflows/video`, { signal })).json()).replicas ?? {};
  } catch {
    return {};
  }
}

async function invoke(stage, parameters) {
  const { __OW_API_HOST, __OW_API_KEY, __OW_TRANSACTION_ID } = process.env;
  const path = `/api/v1/namespaces/_/actions/video/${stage}?blocking=true&result=true`;
  const response = await fetch(__OW_API_HOST + path, {
    method: 'POST',
    headers: {
      authorization: `Basic ${btoa(__OW_API_KEY)}`,
      'content-type': 'application/json',
      // This is how the agent knows that the call belongs to this run.
      'x-request-id': __OW_TRANSACTION_ID,
    },
    body: JSON.stringify(parameters),
    signal: AbortSignal.timeout(STAGE_TIMEOUT_MS),
  });
  if (response.status !== 200) throw new Error(`${stage} failed with HTTP ${response.status}`);
  return response.json();
}

exports.main = async ({ agent, count = 16 }) => {
  const [replicas, { frames }] = await Promise.all([
    askReplicas(agent),
    invoke('framer', { count }),
  ]);
  const fanOut = async (stage, all) => {
    const width = replicas[stage] ?? 1;
    const parts = Array.from({ length: width }, (_, part) =>
      invoke(stage, { frames: all.filter((frame, index) => index % width === part) }),
    );
    return (await Promise.all(parts)).flatMap((result) => result.frames);
  };
  const searched = await fanOut('detector', frames);
  const labelled = await Promise.all([
    fanOut(
      'analyzer',
      searched.filter(({ face }) => face),
    ),
    fanOut(
      'recogniser',
      searched.filter(({ face }) => !face),
    ),
  ]);
  return invoke('uploader', { frames: labelled.flat() });
};
