import { quotedValue, type Rule } from '../rule';

export const helperCommand: Rule = {
  id: 'helper-command',
  title: 'A helper runs a local command',
  remedy: 'Review the helper as you would a local server, or take the header from a variable.',
  checkServer({ helpers, isFromWorkspace }, report) {
    for (const helper of helpers) {
      const message = `The client runs ${quotedValue(helper.text, 'helper')} in a shell on this machine, although the server is remote.`;
      report(isFromWorkspace ? 'medium' : 'low', helper, message);
    }
  },
};
