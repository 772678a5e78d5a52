export function printNotices({ notices = [] }: { readonly notices?: readonly string[] }): void {
  for (const notice of notices) console.error(`note: ${notice}`);
}
