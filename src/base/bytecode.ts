import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** V8 accepts bytecode only from its own version, under the same options. */
export function bytecodeFolder(dist: string, nodeOptions: readonly string[]): string {
  const key = [process.version, process.versions.v8, process.arch, ...nodeOptions].join('');
  return join(dist, 'code-cache', key.replace(/\W+/g, '-'));
}

export function bytecodeFile(dist: string, script: string): string {
  return join(bytecodeFolder(dist, process.execArgv), `${script}.cache`);
}

/** Compiles a file of the build to a function that takes what a CommonJS module is given. */
export function compile(dist: string, script: string, cachedData?: Buffer): Script {
  const filename = join(dist, script);
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  return new Script(source, { filename, cachedData });
}
