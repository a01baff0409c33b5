import { harmlessName } from '../../launch/harmless';
import { quoted, type Rule } from '../rule';

const consequence = 'so its code can change while the entry, and its approval, stay the same.';

export const unpinnedPackage: Rule = {
  id: 'unpinned-package',
  title: 'Package is not pinned',
  remedy: 'Name one release (name@1.2.3, or name==1.2.3 for Python), or a full commit id for a git source.',
  checkServer({ packages, locked }, report) {
    if (locked?.inEveryClient) return;
    for (const { source, name, version, word } of packages) {
      if (version !== undefined) continue;
      // A Python name is in lower case by now, in which a password would pass for one.
      const shown = word.text.includes(name) || harmlessName(word.text) === word.text ? name : word.text;
      if (source === 'registry') report('low', word, `${quoted(shown)} has no exact version, ${consequence}`);
      else if (source === 'git') report('low', word, `${quoted(name)} names no commit, ${consequence}`);
      else report('medium', word, `${quoted(name)} is a download with no checksum, ${consequence}`);
    }
  },
};
