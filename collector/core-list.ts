const MAX_CORE_ID = 8191;

/** Reads the kernel's list format, such as `0-3,8`. Anything else gives undefined. */
export function parseCoreList(text: string): number[] | undefined {
  const cores = new Set<number>();
  for (const part of text.trim().split(',')) {
    const match = /^(\d+)(?:-(\d+))?$/.exec(part);
    if (!match) return undefined;
    const first = Number(match[1]);
    const last = Number(match[2] ?? first);
    if (last < first || last > MAX_CORE_ID) return undefined;
    for (let core = first; core <= last; core++) cores.add(core);
  }
  return [...cores].sort((a, b) => a - b);
}
