/* global process, Buffer, setTimeout, clearTimeout */

// It keeps to what Node.js 14 has, which is the Helm chart's default runtime. That has no fetch.

const http = require('http');
const https = require('https');
const tls = require('tls');

const PLAN_TIMEOUT_MS = 2000;
const STAGE_TIMEOUT_MS = 55_000;

async function requestJson(url, options, body, timeoutMs) {
  const request = (url.startsWith('https:') ? https : http).request(url, options);
  const timer = setTimeout(() => request.destroy(new Error('no answer in time')), timeoutMs);
  try {
    const response = await new Promise((resolve, reject) => {
      request.on('response', resolve).on('error', reject).end(JSON.stringify(body));
    });
    let text = '';
    for await (const chunk of response.setEncoding('utf8')) text += chunk;
    if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}`);
    return JSON.parse(text);
  } finally {
    clearTimeout(timer);
  }
}

/** Each stage's width. A run must not depend on the agent, so without an answer it is 1. */
async function askReplicas(agent) {
  try {
    const plan = await requestJson(`${agent}/workflows/video`, {}, undefined, PLAN_TIMEOUT_MS);
    return plan.replicas ?? {};
  } catch {
    return {};
  }
}

/** OpenWhisk's default certificate does not match its host, so the very one in `ca` needs no name. */
function trusting(ca) {
  const isInCa = ({ raw }) => ca.replace(/\s/g, '').includes(raw.toString('base64'));
  const checkServerIdentity = (host, certificate) =>
    isInCa(certificate) ? undefined : tls.checkServerIdentity(host, certificate);
  return ca ? { ca, checkServerIdentity } : {};
}

function invokeStage(stage, parameters, ca) {
  const { __OW_API_HOST, __OW_API_KEY, __OW_TRANSACTION_ID } = process.env;
  const url = `${__OW_API_HOST}/api/v1/namespaces/_/actions/video/${stage}?blocking=true&result=true`;
  const headers = {
    authorization: `Basic ${Buffer.from(__OW_API_KEY).toString('base64')}`,
    'content-type': 'application/json',
    // This is how the agent knows that the call belongs to this run.
    'x-request-id': __OW_TRANSACTION_ID,
  };
  const options = { method: 'POST', headers, ...trusting(ca) };
  return requestJson(url, options, parameters, STAGE_TIMEOUT_MS).catch(({ message }) => {
    throw new Error(`${stage} failed with ${message}`);
  });
}

exports.main = async ({ agent, ca, count = 16 }) => {
  const invoke = (stage, parameters) => invokeStage(stage, parameters, ca);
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
