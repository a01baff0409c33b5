import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { printError } from './output';

/** Keys typed before a question was on screen are not an answer to it. */
const typeAheadMs = 50;

/** Ctrl+C and Ctrl+D throw it. */
export class Quit extends Error {}

export function hasTerminal(): boolean {
  return isatty(0) && isatty(2);
}

/** What `work` gives, or `otherwise` if the user quits. */
export async function unlessQuit<T>(otherwise: T, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Quit)) throw error;
    printError('');
    return otherwise;
  }
}

/** Quitting is a no. */
export function confirm(question: string): Promise<boolean> {
  return unlessQuit(false, () => askYesOrNo(question));
}

export async function askYesOrNo(question: string): Promise<boolean> {
  return /^y(es)?$/.test(await ask(`${question} [y]es [n]o`));
}

export async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: '' });
  const closed = new Promise<never>((_resolve, reject) => terminal.once('close', () => reject(new Quit())));
  try {
    await Promise.race([sleep(typeAheadMs), closed]);
    terminal.write(null, { ctrl: true, name: 'u' });
    const answer = await Promise.race([
      new Promise<string>((resolve) => terminal.question(`${question} > `, resolve)),
      closed,
    ]);
    return answer.trim().toLowerCase();
  } finally {
    terminal.close();
  }
}

/** Takes one key, with no Enter after it. A paste or an arrow key gives no answer. */
export async function askKey(question: string): Promise<string> {
  const { stdin, stderr } = process;
  let onKeys: (keys: string) => void = () => undefined;
  const onData = (chunk: Buffer): void => onKeys(chunk.toString());
  const onEnd = (): void => onKeys('\x04');
  stdin.setRawMode(true).on('data', onData).on('end', onEnd).resume();
  try {
    await sleep(typeAheadMs);
    stderr.write(`${question} > `);
    const keys = stdin.readableEnded ? '\x04' : await new Promise<string>((resolve) => (onKeys = resolve));
    if (keys === '\x03' || keys === '\x04') throw new Quit();
    const key = /^([a-z])\s*$/.exec(keys.toLowerCase())?.[1] ?? '';
    stderr.write(`${key}\r\n`);
    return key;
  } finally {
    stdin.off('data', onData).off('end', onEnd).setRawMode(false).pause();
  }
}
