import type { Program, Word } from './model';
import { readOptions, setOf, valuesOf, type Option } from './options';

export type Ecosystem = 'npm' | 'pypi' | 'go';

/** A program that fetches packages, and may then run one. */
export interface Run extends Fetch {
  readonly program: Word;
}

interface Fetch {
  readonly ecosystem: Ecosystem;
  readonly options: readonly Option[];
  readonly packages: readonly Word[];
  /** The command that it then starts. The first word can be one of `packages`. */
  readonly command: readonly Word[];
  readonly script?: Word;
}

const npmOptions = setOf(`-p --package -c --call --registry --cache --prefix -w --workspace --userconfig --loglevel
  --node-options --shell --script-shell -C --dir --cwd --filter --tag --before --allow-build`);
const pythonOptions =
  setOf(`--from --spec -w --with --with-editable --with-requirements -p --python --index --index-url -i
  --default-index --extra-index-url -f --find-links --directory --project --env-file --extra --group --package -c
  --constraints --constraint --overrides --cache-dir --config-file --index-strategy --prerelease --exclude-newer
  --refresh-package --reinstall-package --allow-insecure-host --trusted-host --pip-args --link-mode --color -r
  --requirement -e --editable -t --target --python-preference --resolution`);
const denoOptions = setOf('-c --config --import-map --cert --location');
const noOptions = setOf('');

/** Reads the options before and after each subcommand, and names the subcommands. */
function readSubcommand(words: readonly Word[], valued: ReadonlySet<string>): [string, Option[], readonly Word[]] {
  const outer = readOptions(words, valued);
  const inner = readOptions(outer.operands, valued);
  return [outer.operands[0]?.text ?? '', [...outer.options, ...inner.options], inner.operands];
}

function npmExec(options: readonly Option[], operands: readonly Word[]): Fetch {
  const named = valuesOf({ options }, '-p', '--package');
  const isLocal = valuesOf({ options }, '--no', '--no-install', '--offline').length > 0;
  const packages = isLocal ? [] : named.length > 0 ? named : operands.slice(0, 1);
  return { ecosystem: 'npm', options, packages, command: operands, script: valuesOf({ options }, '-c', '--call')[0] };
}

function pythonRun(options: readonly Option[], operands: readonly Word[], isTool: boolean): Fetch {
  const named = valuesOf({ options }, '--from', '--spec');
  const main = named.length > 0 || !isTool ? named : operands.slice(0, 1);
  return {
    ecosystem: 'pypi',
    options,
    packages: [...main, ...valuesOf({ options }, '-w', '--with')],
    command: operands,
  };
}

function install(ecosystem: Ecosystem, options: readonly Option[], operands: readonly Word[]): Fetch {
  // Options may also follow the packages.
  const end = operands.findIndex(({ text }) => text.startsWith('-'));
  if (end < 0) return { ecosystem, options, packages: operands, command: [] };
  const later = readOptions(operands.slice(end - 1), ecosystem === 'npm' ? npmOptions : pythonOptions).options;
  return { ecosystem, options: [...options, ...later], packages: operands.slice(0, end), command: [] };
}

export function readRun({ name, words }: Pick<Program, 'name' | 'words'>): Run | undefined {
  const fetch = readFetch(name, words);
  return fetch && Object.assign(fetch, { program: words[0] });
}

function readFetch(name: string, words: readonly Word[]): Fetch | undefined {
  switch (name) {
    case 'npx':
    case 'pnpx':
    case 'bunx': {
      const { options, operands } = readOptions(words, npmOptions);
      return npmExec(options, operands);
    }
    case 'npm':
    case 'pnpm':
    case 'yarn':
    case 'bun': {
      const [action, options, operands] = readSubcommand(words, npmOptions);
      if (action === 'dlx' || action === 'x' || (action === 'exec' && name === 'npm'))
        return npmExec(options, operands);
      return /^(?:i|install|add)$/.test(action) ? install('npm', options, operands) : undefined;
    }
    case 'uvx': {
      const { options, operands } = readOptions(words, pythonOptions);
      return pythonRun(options, operands, true);
    }
    case 'uv':
    case 'pipx':
    case 'pip':
    case 'pip3': {
      const outer = readOptions(words, pythonOptions);
      const group = /^(?:tool|pip)$/.exec(outer.operands[0]?.text ?? '')?.[0];
      const [action, options, operands] = readSubcommand(group ? outer.operands : words, pythonOptions);
      if (action === 'run') return pythonRun(options, operands, name === 'pipx' || group === 'tool');
      return action === 'install' ? install('pypi', options, operands) : undefined;
    }
    case 'deno': {
      const [action, options, operands] = readSubcommand(words, denoOptions);
      const packages = operands.slice(0, 1).filter(({ text }) => /^(?:npm|jsr):/.test(text));
      return action === 'run' ? { ecosystem: 'npm', options, packages, command: operands } : undefined;
    }
    case 'go': {
      const [action, options, operands] = readSubcommand(words, noOptions);
      const packages = operands.slice(0, 1).filter(({ text }) => text.includes('@'));
      return action === 'run' ? { ecosystem: 'go', options, packages, command: [] } : undefined;
    }
    default:
      return undefined;
  }
}
