import { InvalidArgumentError, Option } from 'commander';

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

export function traceOption(): Option {
  return new Option(
    '--trace <file>',
    'an Azure Functions trace, or a folder of them (default: synthetic arrivals)',
  );
}

export function jsonOption(): Option {
  return new Option('--json', 'print the result as one JSON object');
}
