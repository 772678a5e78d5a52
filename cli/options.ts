import { InvalidArgumentError, Option, type Command } from 'commander';

export function integerBetween(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (!/^\d+$/.test(text) || value < min || value > max) {
      throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
    }
    return value;
  };
}

export function numberBetween(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (!(value >= min && value <= max)) {
      throw new InvalidArgumentError(`Expected a number from ${min} to ${max}.`);
    }
    return value;
  };
}

export function seedOption(): Option {
  return new Option('--seed <n>', 'the same seed gives the same result')
    .argParser(integerBetween(0, Number.MAX_SAFE_INTEGER))
    .default(1);
}

export function scenarioOption(): Option {
  return new Option('--scenario <name-or-file>', 'a built-in scenario or a YAML file').default(
    'paper',
  );
}

export function scenariosOption(): Option {
  const defaults = ['paper'];
  return new Option(
    '--scenario <name-or-file>',
    'a built-in scenario or a YAML file; repeat it for several',
  )
    .default(defaults, 'paper')
    .argParser(repeated(defaults));
}

export function setOption(): Option {
  return new Option(
    '--set <path=value>',
    'change a field of the scenario; can be repeated',
  ).argParser(repeated());
}

export function traceOption(): Option {
  return new Option(
    '--trace <file>',
    'a CSV trace (Azure, Huawei, or a row a call), or a folder of them (default: synthetic arrivals)',
  );
}

/** For a command that draws scenarios from several providers' traces. */
export function tracesOption(): Option {
  const option = traceOption().argParser(repeated());
  option.description = option.description.replace(' (default', '; can be repeated (default');
  return option;
}

export function jsonOption(): Option {
  return new Option('--json', 'print the result as one JSON object');
}

export function policiesOption(description: string, defaults?: readonly string[]): Option {
  return namesOption('policy', description, defaults);
}

/** Collects the distinct values of an option that can be repeated. The first replaces `defaults`. */
export function repeated(
  defaults?: readonly string[],
): (text: string, earlier: readonly string[] | undefined) => string[] {
  return (text, earlier) => {
    const kept = earlier === defaults ? [] : earlier!.filter((other) => other !== text);
    return [...kept, text];
  };
}

/** A list with commas, which can also be repeated. */
export function namesOption(
  noun: string,
  description: string,
  defaults?: readonly string[],
): Option {
  return new Option(`--${noun} <a,b>`, description)
    .default(defaults)
    .argParser((text: string, earlier: readonly string[]) => {
      const names = text
        .split(',')
        .map((name) => name.trim())
        .filter((name) => name !== '');
      if (names.length === 0) throw new InvalidArgumentError(`Name at least one ${noun}.`);
      return [...(earlier === defaults ? [] : earlier), ...names];
    });
}

export function addTestbedOptions(command: Command): Command {
  return command
    .option('--compose', "the testbed is this folder's running Docker Compose project")
    .addOption(
      new Option(
        '--reset-command <command>',
        'the testbed is the cluster that the variables name, and this shell command empties it',
      ).conflicts('compose'),
    );
}
