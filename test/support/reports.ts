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
