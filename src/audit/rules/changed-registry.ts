import { codeLoadingOf } from '../../launch/code-loading';
import { hostOf, isLoopback } from '../../launch/remotes';
import type { Target } from '../finding';
import { quoted, type Rule } from '../rule';

const registryFlag = /^--(?:(?:@[\w.-]+:)?registry|index|(?:extra-)?index-url|default-index|find-links|pip-args)$/;

export const changedRegistry: Rule = {
  id: 'changed-registry',
  title: 'The entry chooses its own registry',
  remedy: 'Remove the override, or confirm that your organisation runs that registry and reach it over HTTPS.',
  checkServer({ unwrapped, variables, isFromWorkspace }, report) {
    const check = (value: string, target: Target): void => {
      if (value === '') return;
      const address = /https?:\/\/[^\s,]+/i.exec(value)?.[0] ?? '';
      const host = hostOf(address);
      const isPlainText = /^http:/i.test(address) && host !== undefined && !isLoopback(host);
      const message = `Packages come from ${quoted(host ?? value)}${isPlainText ? ', over plain HTTP' : ''}, whichever registry you have configured, so a familiar name can be different code.`;
      report(isPlainText ? 'high' : isFromWorkspace ? 'medium' : 'low', target, message);
    };
    for (const { options, ecosystem } of unwrapped.runs) {
      for (const { flag, value } of options) {
        if (flag === '--pip-args' && !value.text.includes('://')) continue;
        if (registryFlag.test(flag) || (ecosystem === 'pypi' && (flag === '-i' || flag === '-f')))
          check(value.text, value);
      }
    }
    for (const { name, value, path } of variables)
      if (codeLoadingOf(name) === 'registry') check(value, { path, text: value });
  },
};
