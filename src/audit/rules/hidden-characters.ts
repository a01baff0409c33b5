import { visible } from '../../base/visible';
import type { Target } from '../finding';
import { keyAt, type Rule } from '../rule';

const unusual = /[^ -~]| {20}/;
const padding = /\s{40}|(?:\n[ \t\r]{0,40}){6}/;
/** Joiners and selectors that emoji and some scripts need. They only hide something next to plain ASCII. */
const ordinaryJoiner = /(?<=[^\0-\x7f])(?<!\u200c|\u200d|\ufe0f)(?:\ufe0f\u200d?|\u200c|\u200d)/g;
const mixedScripts = /[a-z][\p{Script=Cyrillic}\p{Script=Greek}]|[\p{Script=Cyrillic}\p{Script=Greek}][a-z]/iu;

export const hiddenCharacters: Rule = {
  id: 'hidden-characters',
  title: 'Text is hidden from the reader',
  remedy: 'Retype the value. If you did not paste it yourself, find out who did.',
  checkServer({ texts, declaration }, report) {
    const check = (text: string, target: Target): void => {
      if (!unusual.test(text)) return;
      const drawn = text.replace(ordinaryJoiner, '').replace(/[\t\n ]|\r\n/g, '');
      const hidden = /⟨(U\+\w+|\\r)⟩/.exec(visible(drawn.replace(/\p{Zs}/gu, '')))?.[1];
      if (hidden)
        report('high', target, `Holds the invisible character ${hidden}, so what you read may not be what runs.`);
      else if (padding.test(text.trimEnd()))
        report('high', target, 'A long run of white space pushes the rest of this value out of view.');
      else if (mixedScripts.test(text))
        report('medium', target, 'One word mixes Latin letters with Cyrillic or Greek ones that look the same.');
      else if (/\p{Zs}/u.test(drawn) && target.path[0] !== 'description')
        report('low', target, 'Holds a space that is not the ordinary one.');
    };
    check(declaration.name, keyAt());
    for (const { text, path, isKey } of texts) check(text, { path, isKey });
  },
};
