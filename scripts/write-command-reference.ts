/** Rewrites docs/commands.md from the program's own help: npm run docs */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { createProgram } from '../cli/program';

export const COMMANDS_PAGE = join(__dirname, '..', 'docs', 'commands.md');

const HELP_COLUMNS = 100;

/** The help prints these defaults' values, which change with the machine or with each new rule. */
const DEFAULTS_IN_WORDS: Record<string, string> = {
  'evaluate --policy': "the scenario's, or all that aim at completion time",
  'replay --cores': "this host's",
};

const INTRODUCTION = `# Commands

<!-- \`npm run docs\` writes this page from the program's help. Edit cli/commands/ instead. -->

Use this page to look up a command's flags. \`whiskrank help COMMAND\` prints them too. In a
checkout, write \`npm run -s whiskrank --\` for \`whiskrank\`. Results go to stdout, and progress and
logs to stderr. The long-running processes are set up by [variables](variables.md).
`;

/** Goes through `outputHelp`, because `helpInformation` leaves out the text after the options. */
function helpOf(command: Command): string {
  for (const option of command.options) {
    option.defaultValueDescription ??= DEFAULTS_IN_WORDS[`${command.name()} ${option.long}`];
  }
  let help = '';
  command.configureOutput({
    writeOut: (text) => (help += text),
    getOutHelpWidth: () => HELP_COLUMNS,
    getOutHasColors: () => false,
  });
  command.outputHelp();
  return help.trimEnd();
}

function sectionsOf(command: Command, parents: readonly string[]): string[] {
  const words = [...parents, command.name()];
  const heading = `${'#'.repeat(words.length)} \`${words.join(' ')}\``;
  const section = `${heading}\n\n\`\`\`text\n${helpOf(command)}\n\`\`\`\n`;
  return [section, ...command.commands.flatMap((child) => sectionsOf(child, words))];
}

export function commandReference(): string {
  const program = createProgram();
  const rows = program.commands.map((command) => {
    const name = command.name();
    return `- [\`${name}\`](#${program.name()}-${name}): ${command.description()}\n`;
  });
  const sections = program.commands.flatMap((command) => sectionsOf(command, [program.name()]));
  return [INTRODUCTION, rows.join(''), ...sections].join('\n');
}

if (require.main === module) writeFileSync(COMMANDS_PAGE, commandReference());
