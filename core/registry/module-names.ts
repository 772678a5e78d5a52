/** A user's module, as `PATH[:SETTING=VALUE]...` names it. */
export interface ModuleName {
  readonly path: string;
  readonly pairs: readonly string[];
}

/** Undefined unless the path ends as a JavaScript or TypeScript file does. */
export function parseModuleName(text: string): ModuleName | undefined {
  const [, path, settings] = /^(.*?\.[mc]?[jt]s)(:[\w-]+=.*|:[^/\\]*)?$/is.exec(text) ?? [];
  return path === undefined ? undefined : { path, pairs: settings?.split(':').slice(1) ?? [] };
}
