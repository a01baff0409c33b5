import { inlineCodeOf } from '../interpreters';
import { quoted, type Rule } from '../rule';

export const inlineCode: Rule = {
  id: 'inline-code',
  title: 'Runs code written in the config',
  remedy: 'Move the code into a file, where review, linting and version control can see it.',
  checkServer({ unwrapped }, report) {
    for (const program of unwrapped.programs) {
      const code = inlineCodeOf(program);
      if (code) report('medium', code, `${quoted(program.name)} runs source code that is written in its arguments.`);
    }
  },
};
