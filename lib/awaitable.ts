/** A value that is a promise only if something has to be waited for. */
export type Awaitable<Value> = Value | Promise<Value>;

/**
 * Passes the value on at once if it is there, and otherwise when it comes. A rule decides a call in
 * a few microseconds, and with a promise at every step a simulation under `hiku` takes a fifth
 * longer.
 */
export function andThen<Value, Result>(
  value: Awaitable<Value>,
  onValue: (value: Value) => Awaitable<Result>,
  onRejection?: (error: unknown) => Awaitable<Result>,
): Awaitable<Result> {
  return value instanceof Promise ? value.then(onValue, onRejection) : onValue(value);
}
