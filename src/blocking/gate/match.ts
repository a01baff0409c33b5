import { plainUrl, type HttpAttempt, type Unrewritten } from './attempt';
import type { Expected } from './expected';
import { fits } from './pattern';

export function matchesCommand(reading: Unrewritten, expected: Expected): boolean {
  const argv = expected.argv();
  if (argv?.length !== reading.argv.length) return false;
  return argv.every((pattern, index) => fitsWord(reading, index, pattern)) && reading.appliesTo(expected.declaration);
}

export function fitsWord({ argv, isProgram }: Unrewritten, index: number, pattern: string): boolean {
  return index === 0 && isProgram ? isProgram(pattern) : fits(argv[index] ?? '', pattern);
}

export function matchesProcess(reading: Unrewritten, expected: Expected): boolean {
  return (
    matchesCommand(reading, expected) &&
    expected.isCwd(reading.cwd) &&
    differingNames(reading.env, expected.env(), reading.exempt).length === 0
  );
}

export function requestMatcher({ url, headers }: HttpAttempt): (expected: Expected) => boolean {
  const plain = plainUrl(url);
  return (expected) => {
    const pattern = expected.url();
    return pattern !== undefined && fits(plain, pattern) && differingNames(headers, expected.headers()).length === 0;
  };
}

export function differingNames(
  actual: ReadonlyMap<string, string>,
  expected: ReadonlyMap<string, string>,
  exempt: readonly string[] = [],
): string[] {
  return [...new Set([...actual.keys(), ...expected.keys()])].filter((name) => {
    const [value, pattern] = [actual.get(name), expected.get(name)];
    return !exempt.includes(name) && (value === undefined || pattern === undefined || !fits(value, pattern));
  });
}
