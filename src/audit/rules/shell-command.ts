import { quoted, type Rule } from '../rule';

export const shellCommand: Rule = {
  id: 'shell-command',
  title: 'Starts from a shell string',
  remedy: 'Name the program in "command" and give each argument as an item of "args". Move longer logic into a script.',
  checkServer({ unwrapped, helpers }, report) {
    const script = unwrapped.scripts.find(({ word, inContainer }) => !inContainer && !helpers.includes(word));
    if (!script) return;
    const { shell, isSimple, word } = script;
    const reader =
      shell === undefined ? 'The client splits this command line itself' : `${quoted(shell)} interprets this string`;
    if (isSimple) report('low', word, `${reader}, although it is one command with fixed arguments.`);
    else report('medium', word, `${reader}, so it can chain commands, and a value put into it can run as code.`);
  },
};
