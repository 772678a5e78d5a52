/** Keeps the order. `splice` would also make an array of what it took, on the hottest paths. */
export function removeAt(items: unknown[], index: number): void {
  for (; index + 1 < items.length; index++) items[index] = items[index + 1];
  items.pop();
}

export function removeFrom<Item>(items: Item[], item: Item): boolean {
  let index = 0;
  while (index < items.length && items[index] !== item) index++;
  if (index === items.length) return false;
  removeAt(items, index);
  return true;
}
