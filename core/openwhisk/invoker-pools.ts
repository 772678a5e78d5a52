/** OpenWhisk's `blackbox-fraction`. */
const MIN_BLACKBOX_FRACTION = 0.1;
export const DEFAULT_MANAGED_FRACTION = 0.9;

/**
 * The first `managed` invokers take ordinary actions, and the last `blackbox` take Docker actions.
 */
export function poolSizes(
  invokers: number,
  managedFraction: number,
): { managed: number; blackbox: number } {
  const blackboxFraction = Math.max(1 - managedFraction, MIN_BLACKBOX_FRACTION);
  return {
    managed: Math.max(1, Math.ceil(invokers * managedFraction)),
    blackbox: Math.max(1, Math.floor(invokers * blackboxFraction)),
  };
}
