/** The built-in scenarios that compare model selectors, and not placement policies. */
export const SELECTION_SCENARIO_NAMES = ['mulambda', 'mulambda-concurrent'];

/** Whether a scenario file compares model selectors. No other scenario has these fields. */
export function isAboutSelection(document: object): boolean {
  return ['experiments', 'models', 'base'].some((field) => field in document);
}
