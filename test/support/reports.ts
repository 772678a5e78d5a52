/** What a healthy plugin reports. */
export function aControllerReport(overrides = {}) {
  return {
    v: 1,
    atMs: 0,
    version: '1.0.0',
    builtFor: 'akka-2.12',
    runningOn: 'akka-2.12',
    entitlementProvider: 'org.apache.openwhisk.core.entitlement.LocalEntitlementProvider',
    invocationsPerMinute: 60_000,
    concurrentInvocations: 5000,
    mode: 'on',
    namespaces: null,
    ...overrides,
  };
}

/** Plays a plugin's part in the roll-out: it reads the key, and reports. Returns a way to stop. */
export function reportAsPlugin(redis, id, own = {}, { followsKey = true } = {}) {
  const report = async () => {
    const key = followsKey && (await redis.get('whiskrank:rollout').then(JSON.parse).catch(ignore));
    const inForce = key ? { mode: key.mode, namespaces: key.namespaces ?? null } : {};
    const text = JSON.stringify(aControllerReport({ ...own, ...inForce, atMs: Date.now() }));
    await redis.hset('whiskrank:controllers', id, text);
  };
  const timer = setInterval(() => report().catch(ignore), 100);
  return () => clearInterval(timer);
}

function ignore() {}
