import { programName } from '../../launch/unwrap/model';

const fileOption = /^(?:--env-?file(?:-if-exists)?|--dotenv(?:-path)?|dotenv_config_path)(?:=(.+))?$/i;
/** Covers `source .env`, `env $(cat .env)` and wrappers that we do not know. */
const envFileName = /(?:^|[\\/])(?:\.env(?:\.[\w.-]+)?|[\w.-]+\.env)$/;
/** Every name and option below has one of these in it. Most commands have none. */
const hint = /env|bun|compose|^(source|\.) /i;
const modes = ['development', 'production', 'test'];

/** A program that loads env files: those that it reads unasked, and the options that name others. */
interface Loader {
  readonly name: RegExp;
  readonly defaults: readonly string[];
  readonly option?: RegExp;
}

const loaders: readonly Loader[] = [
  { name: /^bunx?$/, defaults: modes.flatMap(cascadeOf) },
  { name: /^dotenv(-cli|x)?$/, defaults: ['.env'], option: /^(?:-e|-f|--file)(?:=(.+))?$/ },
  {
    name: /^env-cmd$/,
    defaults: ['.env', '.env.js', '.env.json', '.env-cmdrc', '.env-cmdrc.js', '.env-cmdrc.json'],
    option: /^(?:-f|--file|-r|--rc-file)(?:=(.+))?$/,
  },
  { name: /^(pipenv|envmcp|docker-compose|compose)$/, defaults: ['.env'] },
];

/** The env files that a command line loads, as it writes them. A loader counts in any place, as in `npx dotenv-cli`. */
export function envFilesNamedBy(argv: readonly string[]): string[] {
  if (!hint.test(argv.join(' '))) return [];
  const names = argv.map((word) => programName(word).replace(/(?<=.)@.*/, ''));
  const used = loaders.filter((loader) => names.some((name) => loader.name.test(name)));
  const valuesOf = (option: RegExp): string[] =>
    argv.flatMap((word, index) => {
      const match = option.exec(word);
      return match ? (match[1] ?? argv[index + 1] ?? []) : [];
    });
  const isDeno = names.includes('deno');
  const loadsDefault = argv.some(
    (word) => /(^|=)dotenv\/config/.test(word) || (isDeno && /^--env(-file)?$/.test(word)),
  );
  const cascades = names.some((name) => name.startsWith('dotenv')) ? valuesOf(/^-c(?:=(.+))?$/) : [];
  const files = [
    ...valuesOf(fileOption),
    ...used.flatMap(({ defaults, option }) => [...defaults, ...(option ? valuesOf(option) : [])]),
    ...(isDeno ? valuesOf(/^--env=(.+)$/) : []),
    ...(/^(source|\.)$/.test(argv[0] ?? '') ? argv.slice(1, 2) : []),
    ...(loadsDefault ? ['.env'] : []),
    ...cascades.flatMap(cascadeOf),
    ...argv.filter((word) => envFileName.test(word) && !word.includes('=')),
  ];
  return [...new Set(files)].filter((file) => !file.startsWith('-'));
}

function cascadeOf(mode: string): string[] {
  return ['.env', '.env.local', `.env.${mode}`, `.env.${mode}.local`];
}
