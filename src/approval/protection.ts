// The one definition of a server's settings. Defaults, checks, the panel's messages and the flags of `protect` follow it.
import * as z from 'zod/mini';
import { isObject, type JsonObject } from '../base/json';
import { listOf, optionalText, stored, text } from '../base/schema';

/** How `protect` names and explains each setting. */
export const flags = new Map<z.ZodMiniType, { readonly usage: string; readonly help: string }>();

function setting<Schema extends z.ZodMiniType>(usage: string, schema: Schema, help: string): Schema {
  flags.set(schema, { usage, help });
  return schema;
}

const off = (): z.ZodMiniDefault<z.ZodMiniBoolean> => z._default(z.boolean(), false);

function limit(what: string, least: number, usual: number, most: number): z.ZodMiniDefault<z.ZodMiniType<number>> {
  const isInRange = (value: unknown): boolean =>
    Number.isInteger(value) && Number(value) >= least && Number(value) <= most;
  return z._default(z.custom<number>(isInRange, `${what} must be a whole number from ${least} to ${most}.`), usual);
}

export const listSettings = {
  allowedHosts: setting(
    '--allow-host <host>',
    listOf(text),
    'allow a host, *.example.com or localhost:<port> (default: no network)',
  ),
  readPaths: setting('--read <path>', listOf(text), 'allow reading a file or folder (default: only its own code)'),
  writePaths: setting('--write <path>', listOf(text), 'allow writing a file or folder (default: only a private home)'),
};

export const serverSettings = {
  allowLocalhost: setting('--allow-localhost', off(), 'allow services on this machine'),
  readProject: setting('--read-project', off(), 'allow reading whichever project it is started in'),
  writeProject: setting('--write-project', off(), 'allow writing whichever project it is started in'),
  memoryMb: setting('--memory <MB>', limit('The memory limit in MB', 16, 512, 1_000_000), 'for all its processes'),
  timeoutSeconds: setting('--timeout <s>', limit('The time limit in seconds', 1, 30, 86_400), 'for each tool call'),
  allowProgress: setting('--allow-progress', off(), 'a progress report restarts the time limit'),
  maxCallsPerMinute: setting('--max-calls <n>', limit('The number of calls a minute', 1, 100, 1_000_000), 'a minute'),
  offer: setting('--offer', off(), 'let programs run by "serve" call it'),
};

/** For a program that `serve` runs. The strictest among the offered servers applies. */
export const codeSettings = {
  timeoutSeconds: setting(
    '--code-timeout <s>',
    limit("A program's time limit in seconds", 1, 30, 3600),
    'for a program',
  ),
  memoryMb: setting('--code-memory <MB>', limit("A program's memory limit in MB", 16, 128, 2048), 'for a program'),
  maxCalls: setting('--code-max-calls <n>', limit("A program's number of calls", 1, 100, 100_000), 'for a program'),
  fetch: setting('--code-fetch', off(), 'let a program fetch the allowed hosts'),
};

export const protectionSchema = stored({
  /** `limits` keeps the limits and tool pins where no sandbox can be had, and for remote servers. */
  mode: z._default(z.enum(['confine', 'limits']), 'confine'),
  ...listSettings,
  ...serverSettings,
  code: z.prefault(stored(codeSettings), {}),
  /** What the server offered when its user last looked. Anything else is withheld. */
  pinned: z.prefault(stored({ tools: listOf(z.custom<JsonObject>(isObject)), instructions: optionalText }), {}),
});

/** How one server is held while it runs. It is kept inside the signed decision, so only an approver can widen it. */
export type Protection = Readonly<z.infer<typeof protectionSchema>>;
export type ToolPins = Protection['pinned'];
export type CodeLimits = Protection['code'];

export const defaultProtection: Protection = protectionSchema.parse({});
