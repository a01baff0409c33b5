import type { Program } from '../launch/unwrap/model';
import { codeSourceOf } from './interpreters';

type Flow = [source: Program, sink: Program];

/** Each program whose `inputOf` comes from a source, through any chain of pipes, substitutions and variables. */
export function flowsInto(
  programs: readonly Program[],
  isSource: (program: Program) => boolean,
  inputOf: (program: Program) => readonly Program[],
): Flow[] {
  if (programs.length < 2) return [];
  const origins = new Map<Program, Program | undefined>();
  const originOf = (feeders: readonly Program[]): Program | undefined =>
    feeders.map((feeder) => origins.get(feeder)).find(Boolean);
  const flows: Flow[] = [];
  for (const program of programs) {
    const source = origins.size > 0 ? originOf(inputOf(program)) : undefined;
    if (source) flows.push([source, program]);
    const origin = isSource(program) ? program : origins.size > 0 ? originOf(feedersOf(program)) : undefined;
    if (origin) origins.set(program, origin);
  }
  return flows;
}

export function feedersOf({ stdin, words }: Program): Program[] {
  return [...stdin, ...words.flatMap(({ outputOf = [] }) => outputOf)];
}

/** Each program that runs, as code, what a source wrote. */
export function runningOutputOf(programs: readonly Program[], isSource: (program: Program) => boolean): Flow[] {
  return flowsInto(programs, isSource, (program) => {
    const code = codeSourceOf(program);
    return [...(program.words[0].outputOf ?? []), ...((code === 'stdin' ? program.stdin : code?.outputOf) ?? [])];
  });
}
