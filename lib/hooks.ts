/** The objects that have one optional method, so that a hot path does not ask each whether it has. */
export function having<Item, Method extends keyof Item>(
  items: readonly Item[],
  method: Method,
): Required<Pick<Item, Method>>[] {
  return items.filter((item) => item[method] !== undefined) as Required<Pick<Item, Method>>[];
}
