/** The values to try, by the name of their setting. */
export type Choices = Readonly<Record<string, readonly (number | string)[]>>;

type Chosen = Readonly<Record<string, number | string>>;

/**
 * Changes one setting at a time, until no change helps. Each trial is named `NAME:SETTING=VALUE...`, and
 * made once. They are returned with the best first, and the earlier among equals.
 */
export async function searchSettings<Trial extends { readonly loss: number }>(
  name: string,
  choices: Choices,
  tryOut: (nameWithSettings: string) => Promise<Trial>,
  start: Chosen = {},
): Promise<Trial[]> {
  const trials = new Map<string, Trial>();
  const lossWith = async (chosen: Chosen): Promise<number> => {
    const settings = Object.keys(choices).filter((setting) => Object.hasOwn(chosen, setting));
    const full = [name, ...settings.map((setting) => `${setting}=${chosen[setting]}`)].join(':');
    if (!trials.has(full)) trials.set(full, await tryOut(full));
    return trials.get(full)!.loss;
  };
  let best = start;
  for (let before: Chosen | undefined; before !== best;) {
    before = best;
    for (const [setting, values] of Object.entries(choices)) {
      for (const value of values) {
        const other = { ...best, [setting]: value };
        if ((await lossWith(best)) > (await lossWith(other))) best = other;
      }
    }
  }
  return [...trials.values()].sort((a, b) => a.loss - b.loss);
}
