// These match `Table.names`, which have no letter case, spaces or punctuation.

/** The names that a column of function names may have, the least ambiguous first. */
export const FUNCTION_COLUMNS = [
  /^(function|func|fn|action|lambda)name$/,
  /^(hashfunction|function|func|fn|f|action|lambda)$/,
  /^(function|func|fn|action)(id|hash|arn)$/,
  /^name$/,
  /^(model|endpoint|handler|service|operation|task|job)(name)?$/,
  /^(hashapp|app|application)(name|id)?$/,
];

/** Two functions of one name are different functions if they differ in one of these. */
export const SCOPE_COLUMN =
  /^((hash)?(app|owner)|application|namespace|package|tenant)(name|id)?$|^(episode|policy)$/;

export function namesFunctions(name: string): boolean {
  return SCOPE_COLUMN.test(name) || FUNCTION_COLUMNS.some((pattern) => pattern.test(name));
}
