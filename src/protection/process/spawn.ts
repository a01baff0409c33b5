import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import spawnBatchFile from 'cross-spawn';
import { UserError } from '../../base/errors';
import { megabyte, readBytes } from '../../base/files';
import { isBatchFile, pathOnlyLookup, systemProgram, windowsProgram } from '../../base/programs';
import type { Environment } from '../server';

type Options = SpawnOptions & { readonly env: Environment; readonly cwd?: string };

/** Starts a program by name or path. On Windows it may be a script, and is never taken from the working folder. */
export function spawnProgram(command: string, args: readonly string[], options: Options): ChildProcess {
  if (process.platform !== 'win32') return spawn(command, args, options);
  const env = { ...options.env, ...pathOnlyLookup };
  const [file, ...script] = behindScript(windowsProgram(command, env, options.cwd ?? process.cwd()), env);
  if (!isBatchFile(file)) return spawn(file, [...script, ...args], { ...options, env });
  if (args.some((argument) => /[\r\n]/.test(argument)))
    throw new UserError(`${file} is a batch file, which cannot be given an argument with a line break.`);
  // cross-spawn would fall back on a bare cmd.exe.
  process.env.ComSpec ??= systemProgram('cmd.exe');
  return spawnBatchFile(file, [...script, ...args], { ...options, env });
}

/** What a `#!` script or one of npm's batch files would start. cmd.exe then has no say in the arguments. */
function behindScript(file: string, env: Environment): [string, ...string[]] {
  const text = /\.(exe|com)$/i.test(file) ? '' : (readBytes(file, 64 * megabyte)?.toString() ?? '');
  const interpreter = /^#!\s*(?:\S*\/)?(?:env\s+)?(\S+)/.exec(text)?.[1];
  if (interpreter !== undefined) return [windowsProgram(interpreter, env), file];

  const [, viaNode, target] = /(?:("%_prog%") +|^)"%dp0%\\([^"%]+)" +%\*\s*$/m.exec(text) ?? [];
  if (target === undefined || !text.startsWith('@ECHO off\r\nGOTO start\r\n:find_dp0')) return [file];
  const path = join(dirname(file), target);
  if (viaNode === undefined) return [path];
  if (!text.includes('SET "_prog=node"')) return [file];
  const nodeBeside = join(dirname(file), 'node.exe');
  return [existsSync(nodeBeside) ? nodeBeside : windowsProgram('node', env), path];
}
