import { posixShells } from '../launch/unwrap/launchers';
import type { Program, Word } from '../launch/unwrap/model';
import { readOptions, setOf, valuesOf } from '../launch/unwrap/options';

interface Interpreter {
  /** The options whose value is source code. */
  readonly inline: readonly string[];
  readonly valued: ReadonlySet<string>;
}

function interpreter(inline: string, otherValued = ''): Interpreter {
  return { inline: inline.split(' '), valued: setOf(`${inline} ${otherValued}`) };
}

const node = interpreter('-e --eval -p --print', '-r --require --import --loader --input-type --env-file -C');
const interpreters = new Map([
  ['node', node],
  ['nodejs', node],
  ['bun', node],
  ['tsx', node],
  ['ts-node', node],
  ['deno', interpreter('--eval')],
  ['python', interpreter('-c', '-W -X -m')],
  ['py', interpreter('-c', '-W -X -m')],
  ['ruby', interpreter('-e', '-r -I')],
  ['perl', interpreter('-e -E', '-M -I')],
  ['php', interpreter('-r', '-d')],
  ['lua', interpreter('-e')],
  ['rscript', interpreter('-e')],
  ['osascript', interpreter('-e', '-l')],
]);
const evaluators = setOf('source . iex invoke-expression powershell pwsh cmd');

function interpreterNamed(name: string): Interpreter | undefined {
  return interpreters.get(name) ?? interpreters.get(/^(python|php|ruby)[\d.]+w?$/.exec(name)?.[1] ?? '');
}

/** Source code that is written in the arguments. */
export function inlineCodeOf({ name, words }: Program): Word | undefined {
  const known = interpreterNamed(name);
  if (!known) return undefined;
  const line = readOptions(words, known.valued);
  if (name === 'deno' && line.operands[0]?.text === 'eval') return readOptions(line.operands, known.valued).operands[0];
  // After `python -m module`, the options are the module's.
  const first = line.options.find(({ flag }) => flag === '-m' || known.inline.includes(flag));
  if (!first || first.flag === '-m') return undefined;
  return first.flag === '-p' && first.value.text === 'e' ? line.operands[0] : first.value;
}

/** Where an interpreter takes its code from. Undefined for any other program. */
export function codeSourceOf(program: Program): Word | 'stdin' | undefined {
  const known = interpreterNamed(program.name);
  if (!known && !posixShells.has(program.name) && !evaluators.has(program.name)) return undefined;
  const line = readOptions(program.words, known?.valued ?? setOf('-o'));
  if (!known && valuesOf(line, '-s').length > 0) return 'stdin';
  const source = inlineCodeOf(program) ?? valuesOf(line, '-m')[0] ?? line.operands[0];
  return !source || source.text === '-' || source.text === '/dev/stdin' ? 'stdin' : source;
}
