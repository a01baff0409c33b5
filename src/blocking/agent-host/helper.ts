// A policy helper: the program that Copilot's runtime asks for its managed settings when a chat starts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { UserError } from '../../base/errors';
import { isArray, isObject, jsonOrNothing, valueAt, type Json, type JsonObject } from '../../base/json';
import type { Machine } from '../../base/machine';
import { windowsProgram } from '../../base/programs';
import { expandHome } from '../../config/workspace';

export type Helper = { readonly path: string; readonly args: readonly string[]; readonly timeoutMs?: number };

/** The runtime's limits. It ignores a helper that passes one, and then starts every server. */
export const maxTimeoutMs = 30_000;
export const maxAnswerBytes = 256 * 1024;
const defaultTimeoutMs = 5000;

/** Undefined for a value that VS Code would not pass on. */
export function helperIn(value: Json | undefined): Helper | undefined {
  const { path, args = [], timeoutMs } = isObject(value) ? value : ({} as JsonObject);
  const isWhole = typeof path === 'string' && path.trim() !== '' && isArray(args);
  if (!isWhole || !args.every((argument) => typeof argument === 'string')) return undefined;
  return { path, args, timeoutMs: typeof timeoutMs === 'number' ? timeoutMs : undefined };
}

export function answerWith(managedSettings: JsonObject): string {
  return JSON.stringify({ version: 1, managedSettings });
}

/** Runs a helper as the runtime does, and gives its managed settings. Throws if the runtime would get none. */
export async function askHelper(
  { path, args, timeoutMs = defaultTimeoutMs }: Helper,
  request: string,
  { platform, home, env }: Machine,
  cwd?: string,
): Promise<JsonObject> {
  const program = platform === 'win32' ? windowsProgram(expandHome(path, home), env) : expandHome(path, home);
  const start = platform === 'win32' ? (await import('cross-spawn')).default : spawn;
  const child = start(program, args, { cwd, env, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true });
  const [chunks, signal] = [[] as Buffer[], AbortSignal.timeout(timeoutMs)];
  let bytes = 0;
  child.stdout?.on('data', (chunk: Buffer) => (bytes += chunk.length) <= maxAnswerBytes && chunks.push(chunk));
  child.stdin?.on('error', () => undefined).end(request);
  try {
    const [status] = (await once(child, 'close', { signal })) as [number | null];
    if (status !== 0) throw new UserError(`it exited with ${String(status ?? child.signalCode)}`);
  } catch (error) {
    child.kill('SIGKILL');
    // A process that it started may hold the pipe.
    child.stdout?.destroy();
    throw signal.aborted ? new UserError(`it gave no answer in ${timeoutMs} ms`) : error;
  }
  if (bytes > maxAnswerBytes) throw new UserError('its answer is too long');
  return settingsIn(Buffer.concat(chunks).toString());
}

function settingsIn(text: string): JsonObject {
  const answer = jsonOrNothing(text);
  if (answer === undefined) throw new UserError('its answer is not JSON');
  const settings = valueAt(answer, ['managedSettings']) ?? {};
  const isValid = valueAt(answer, ['version']) === 1 && (valueAt(answer, ['error']) ?? null) === null;
  if (!isValid || !isObject(settings)) throw new UserError('it answered with an error, or in an unknown form');
  return settings;
}
