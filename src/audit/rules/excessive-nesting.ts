import type { Rule } from '../rule';

export const excessiveNesting: Rule = {
  id: 'excessive-nesting',
  title: 'Too tangled to audit',
  remedy: 'Start the program directly, or move the logic into a script that can be reviewed.',
  checkServer({ unwrapped: { unread } }, report) {
    if (!unread) return;
    report(
      'high',
      { path: unread.path },
      'The command is too long or too deeply nested to audit, so what it starts is unknown.',
    );
  },
};
