// Starts a server's locked copy in place of its runner: `locked.js run <folder of stand-ins, or -> <command…>`.
import { readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { recordEvent } from '../approval/history';
import { without } from '../base/collections';
import { messageOf, UserError } from '../base/errors';
import { thisMachine } from '../base/machine';
import { pathVariable } from '../protection/environment';
import { clientEnvironment } from '../protection/launcher-scripts';
import { lockedStart } from '../protection/packages/locked';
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
  const pass = passFor(JSON.parse(passes ?? '') as Pass[], written);
  // On PATH we also get the runner's other uses. The gate sends only servers that must be locked.
  if (!pass && folder === '-')
    throw new UserError(
      'With its variables filled in, this is not the package that was approved, so it was not started.',
    );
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
