// Starts a server's locked copy in place of its runner: `locked.js run <folder of stand-ins, or -> <command…>`.
import { readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { recordEvent } from '../approval/history';
import { without } from '../base/collections';
import { messageOf } from '../base/errors';
import { thisMachine } from '../base/machine';
import { pathVariable } from '../protection/environment';
import { clientEnvironment } from '../protection/launcher-scripts';
import { lockedStart, requestOf } from '../protection/packages/locked';
import { passesFile, passFor, passVariable, type Pass } from '../protection/packages/stand-in';
import { endLike, runInForeground } from '../protection/process/foreground';

async function main([, folder = '', command = '', ...args]: string[]): Promise<number> {
  const machine = thisMachine();
  const given = without(clientEnvironment(machine.env), [passVariable]);
  const path = pathVariable(given);
  const folders = given[path]?.split(delimiter).filter((one) => basename(one) !== basename(folder));
  const inherited = { ...given, [path]: folders?.join(delimiter) };
  const written = { command, args, cwd: process.cwd(), inherited, declared: {} };

  const passes = folder === '-' ? machine.env[passVariable] : readFileSync(join(folder, passesFile), 'utf8');
  const request = requestOf(written);
  const pass = request && passFor(JSON.parse(passes ?? '') as Pass[], request, inherited);
  const ended = new AbortController();
  const watching = { log: process.stderr, signal: ended.signal };
  const refuse = (error: unknown): never => {
    // A client often shows no more than that the server failed.
    if (pass) recordEvent(machine, pass, { kind: 'blocked', by: 'lock', detail: messageOf(error) });
    throw error;
  };
  const start = pass ? await lockedStart({ ...pass, machine, start: written }, watching).catch(refuse) : written;
  const outcome = await runInForeground(start.command, start.args, { ...start.inherited, ...start.declared });
  ended.abort();
  return endLike(outcome);
}

main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    process.stderr.write(`MCP Latch: ${messageOf(error)}\n`);
    process.exitCode = 1;
  },
);
