import type { Package } from '../../launch/packages';
import type { Severity } from '../finding';
import { quoted, type Rule } from '../rule';

const wellKnown = {
  npm: `@modelcontextprotocol/server-filesystem @modelcontextprotocol/server-github @modelcontextprotocol/server-gitlab
    @modelcontextprotocol/server-memory @modelcontextprotocol/server-postgres @modelcontextprotocol/server-puppeteer
    @modelcontextprotocol/server-slack @modelcontextprotocol/server-everything @modelcontextprotocol/server-brave-search
    @modelcontextprotocol/server-sequential-thinking @modelcontextprotocol/inspector @playwright/mcp @upstash/context7-mcp
    @supabase/mcp-server-supabase @notionhq/notion-mcp-server @sentry/mcp-server @stripe/mcp @azure/mcp @smithery/cli
    mcp-remote supergateway chrome-devtools-mcp firecrawl-mcp figma-developer-mcp task-master-ai next-devtools-mcp`.split(
    /\s+/,
  ),
  pypi: `mcp-server-fetch mcp-server-git mcp-server-time mcp-server-sqlite mcp-atlassian markitdown-mcp blender-mcp
    awslabs-aws-documentation-mcp-server`.split(/\s+/),
  go: [],
};

const scopes = [...new Set(wellKnown.npm.map(scopeOf))].filter((scope) => scope.length > 7);
const byLetters = new Map(wellKnown.npm.map((name) => [lettersOf(name), name]));

export const lookalikePackage: Rule = {
  id: 'lookalike-package',
  title: 'Package name imitates a well-known one',
  remedy: "Copy the name from the publisher's own documentation.",
  checkServer({ packages }, report) {
    for (const found of packages) {
      const match = found.source === 'registry' ? imitated(found) : undefined;
      if (match) report(match[0], found.word, `${quoted(found.name)} ${match[1]}`);
    }
  },
};

function imitated({ ecosystem, name }: Package): [Severity, string] | undefined {
  const names: readonly string[] = wellKnown[ecosystem];
  if (names.includes(name)) return undefined;
  if (ecosystem === 'npm' && name.startsWith('mcp-server-') && wellKnown.pypi.includes(name)) {
    return ['medium', 'is well known as a Python package. On npm, the name does not belong to that project.'];
  }
  const scope = scopeOf(name);
  const near = names.find((known) => isOneEditApart(name, known) && !differsInShortWord(name, known));
  if (near && scope && scope === scopeOf(near)) return ['low', `looks like a misspelling of "${near}".`];
  if (near) return ['high', `is one character away from the well-known "${near}", and anyone can publish under it.`];

  if (scopes.includes(scope)) return undefined;
  const nearScope = scope && scopes.find((known) => isOneEditApart(scope, known));
  if (nearScope) return ['high', `is not from "${nearScope}", but from a scope that is one character away.`];
  const alike = ecosystem === 'npm' ? byLetters.get(lettersOf(name)) : undefined;
  return alike ? ['medium', `is spelled much like "${alike}", but is another package.`] : undefined;
}

function scopeOf(name: string): string {
  return name.startsWith('@') ? name.slice(0, name.indexOf('/')) : '';
}

function lettersOf(name: string): string {
  return name.replace(/[^a-z0-9]/g, '').replaceAll('rn', 'm');
}

/** `mcp-server-gif` is a name of its own, not a slip for `mcp-server-git`. */
function differsInShortWord(name: string, known: string): boolean {
  const start = known.lastIndexOf('-') + 1;
  const [word, knownWord] = [name.slice(start), known.slice(start)];
  const isSwap = word.split('').sort().join() === knownWord.split('').sort().join();
  return (
    knownWord.length <= 4 &&
    knownWord !== 'mcp' &&
    name.startsWith(known.slice(0, start)) &&
    /^[a-z]+$/.test(word) &&
    !isSwap &&
    !/(.)\1/.test(word)
  );
}

/** One character added, dropped, changed, or swapped with the next. */
function isOneEditApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  let start = 0;
  let endA = a.length;
  let endB = b.length;
  while (start < endA && a[start] === b[start]) start++;
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) {
    endA--;
    endB--;
  }
  if (endA - start <= 1 && endB - start <= 1) return true;
  return endA === endB && endA - start === 2 && a[start] === b[start + 1] && a[start + 1] === b[start];
}
