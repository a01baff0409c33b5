import { redactText } from './secrets';
import type { Word } from './unwrap/model';
import type { Ecosystem, Run } from './unwrap/runners';

/** Code that a launcher downloads. */
export interface Package {
  readonly ecosystem: Ecosystem;
  readonly source: 'registry' | 'git' | 'url';
  /** As the registry spells it. For the other sources, the address. */
  readonly name: string;
  /** Set only where it names one release or one commit. */
  readonly version?: string;
  readonly word: Word;
}

const local = /^(?:[.~/\\$%{]|[A-Za-z]:[\\/]|file:|link:|workspace:)/;
const git = /^(?:git[+:@]|(?:github|gitlab|bitbucket|gist):)|\.git(?:[#@]|$)/;

/** The packages that are downloaded. A folder or file on this machine is not one. */
export function packagesOf(runs: readonly Run[]): Package[] {
  return runs.flatMap(({ ecosystem, packages }) =>
    packages.flatMap((word) => {
      const spec = ecosystem === 'pypi' ? parsePython(word.text) : parseNpm(word.text, ecosystem);
      return spec ? { ecosystem, ...spec, word } : [];
    }),
  );
}

type Spec = Pick<Package, 'source' | 'name' | 'version'>;

function parseAddress(spec: string): Spec {
  if (!git.test(spec) && /^https?:/.test(spec))
    return { source: 'url', name: spec, version: /#sha\d+=\w+/.exec(spec)?.[0] };
  return { source: 'git', name: spec, version: /[#@]([0-9a-f]{40})\b/.exec(spec)?.[1] };
}

function parseNpm(text: string, ecosystem: Ecosystem): Spec | undefined {
  const spec = text.replace(/^(?:[\w./@-]{1,214}@)?(?:npm|jsr):/, '');
  if (spec === '' || local.test(spec)) return undefined;
  const at = spec.indexOf('@', 1);
  const name = at < 0 ? spec : spec.slice(0, at);
  const range = spec.slice(name.length + 1);
  if (ecosystem === 'npm') {
    // For npm, `owner/repository` means GitHub.
    if (/^[^@].*[:/]/.test(name) || spec.startsWith('git@')) return parseAddress(spec);
    if (/[:/]/.test(range)) return local.test(range) ? undefined : parseAddress(range);
  }
  return {
    source: 'registry',
    name,
    version: /^[=v]?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?|[0-9a-f]{12,40})$/.exec(range)?.[1],
  };
}

/** A secret in the place of a name is masked first, since it would not be recognised in lower case. */
function normalised(name: string): string {
  return /^[a-z\d-]*$/.test(name)
    ? name
    : redactText(name)
        .toLowerCase()
        .replace(/[_.-]+/g, '-');
}

function parsePython(spec: string): Spec | undefined {
  if (local.test(spec) || /^[\w./-]+\.(?:py|whl|tar\.gz)$/.test(spec)) return undefined;
  if (/^[\w+]+:\/\//.test(spec)) return parseAddress(spec);
  const [, name, rest = ''] = /^(\w[\w.-]*)(?:\[[^\]]*\])? *(.*)$/s.exec(spec) ?? [];
  if (name === undefined || /^@ *file:|^\//.test(rest)) return undefined;
  if (rest.includes('://')) return parseAddress(rest.replace(/^@ */, ''));
  const version = /^(?:@|===?) *v?(\d[\w.!+-]*)$/.exec(rest)?.[1];
  return { source: 'registry', name: normalised(name), version };
}
