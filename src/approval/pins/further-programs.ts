import { UnreadableFile } from '../../base/files';
import { readLaunch } from '../../config/launch';
import type { Declaration } from '../../config/model';
import type { Places } from '../../config/places';
import { unwrap, Unwrapped } from '../../launch/unwrap';
import { programName } from '../../launch/unwrap/model';
import { packageScript, runsScripts, taskScript } from './package-script';
import type { StartedProgram } from './pin';
import { textsIn } from './texts';
import { pathsMeantFrom, workingFolders } from './working-folders';
import { packagesSelectedBy } from './workspace-packages';

const maxPrograms = 5000;
/** These find a program among the project's own, and start it. */
const starters = /^(npx|pnpx|bunx|corepack|env-cmd|dotenv|dotenv-cli|dotenvx)$/;

export interface Reach {
  /** The entry's own, and all that follow from them. */
  readonly programs: readonly StartedProgram[];
  /** Those that only start another, at any level. */
  readonly launchers: readonly StartedProgram[];
}

/** What a launch goes on to start, through package scripts and changes of folder. Throws `UnreadableFile`. */
export function reachOf(declaration: Declaration, places: Places): Reach {
  const found = new Map<string, StartedProgram>();
  const launchers: StartedProgram[] = [];
  const selected = new Set<StartedProgram>();

  function addLine(line: Unwrapped, start?: string): void {
    let froms = [start];
    for (const program of line.programs.filter(({ inContainer }) => !inContainer)) {
      const { name, argv } = program;
      for (const from of froms) add(from === undefined ? program : { name, argv, from });
      if (!/^(cd|pushd)$/.test(name)) continue;
      const folders = workingFolders(declaration, places, { argv: [], from: froms.at(-1) });
      froms = [...new Set([...froms, ...pathsMeantFrom(folders, argv.at(-1) ?? '.', declaration, places)])];
    }
    for (const { name, argv } of line.launchers) launchers.push(...froms.map((from) => ({ name, argv, from })));
  }

  function add(program: StartedProgram): void {
    if (found.size === maxPrograms)
      throw new UnreadableFile(declaration.file, `its package scripts start more than ${maxPrograms} commands`);
    const key = JSON.stringify([program.argv, program.from]);
    if (!found.has(key)) found.set(key, program);
  }

  addLine(unwrap(declaration.launch));
  for (const program of found.values()) {
    const inner = starters.test(program.name) ? runnerInside(program) : undefined;
    if (inner) add(inner);
    if (!runsScripts(program)) continue;
    const { name, argv } = program;
    const folders = workingFolders(declaration, places, program);
    // A script is named by any word, so the options need not come along, and must not select again.
    const words = argv.filter((word) => !/^-(?!-run)|^(workspaces?|recursive)$/.test(word));
    for (const from of selected.has(program) ? [] : packagesSelectedBy(argv, folders, places)) {
      const inPackage = { name, argv: words, from };
      selected.add(inPackage);
      add(inPackage);
    }
    // What `npm start` does where no script has that name.
    if (name === 'npm' && argv.includes('start'))
      for (const from of folders) add({ name: 'node', argv: ['node', 'server.js'], from });
    for (const { file, values } of [packageScript, taskScript].flatMap((find) => find(program, declaration, places))) {
      for (const text of values.flatMap(({ value }) => textsIn(value)))
        addLine(new Unwrapped(readLaunch({ command: 'sh', args: ['-c', text] })), places.paths.dirname(file));
    }
  }
  return { programs: [...found.values()], launchers };
}

function runnerInside({ argv, from }: StartedProgram): StartedProgram | undefined {
  return argv
    .map((word, index) => ({ name: programName(word).replace(/(?<=.)@.*/, ''), argv: argv.slice(index), from }))
    .find(runsScripts);
}
