import { Writable } from 'node:stream';
import type { ToolPins } from '../approval/protection';
import { uniqueBy } from '../base/collections';
import { messageOf, UserError } from '../base/errors';
import { canonicalJson, type JsonObject } from '../base/json';
import { visible } from '../base/visible';
import { concealerFor, doubtfulValuesOf } from '../launch/concealer';
import { harmlessProse } from '../launch/harmless';
import type { Notify } from './notice';
import type { Upstream } from './relay/upstream';
import { refusedFilesIn } from './sandbox/refused-files';
import type { ProtectedServer } from './server';
import { openSession } from './session';
import { fetchPackage } from './start';
import { startInLauncher } from './trial-launch';

const startSeconds = 60;
const maxOutput = 2000;
/** They would push the cause out of view. */
const stackFrames = /^[ \t]+at .*$/gm;
const maxPinnedBytes = 8 * 2 ** 20;
/** Some servers offer a tool only to a client that can use it. */
const everyCapability = {
  roots: { listChanged: true },
  sampling: { tools: {} },
  elicitation: { form: {}, url: {} },
  tasks: { requests: { sampling: { createMessage: {} }, elicitation: { create: {} } } },
};

export class TrialFailure extends UserError {}

/** Starts the server under its protection, and returns what it offers. Throws a `TrialFailure` that shows the cause. */
export async function trialStart(
  server: ProtectedServer,
  start: (server: ProtectedServer, log: Writable) => Upstream = startInLauncher,
  notify?: Notify,
): Promise<ToolPins> {
  let output = '';
  const log = new Writable({
    write(chunk: Buffer, _encoding, done) {
      output = (output + chunk.toString()).slice(-4 * maxOutput);
      done();
    },
  });

  async function offer(
    ms: number,
    skipHandshake = false,
  ): Promise<{ pins: ToolPins; isModern: boolean; took: number }> {
    const [signal, started] = [AbortSignal.timeout(ms), performance.now()];
    const session = await openSession(start(server, log), { signal, capabilities: everyCapability, skipHandshake });
    try {
      // Tools that are added in answer to the handshake are there once another request has gone round.
      await session.listTools(signal);
      const pins = { tools: await session.listTools(signal), instructions: session.instructions };
      return { pins, isModern: session.isModern, took: performance.now() - started };
    } finally {
      await session.close();
    }
  }

  try {
    // A download has a time limit of its own, so it comes before the start's.
    await fetchPackage(server, log);

    const { pins, isModern, took } = await offer(startSeconds * 1000);
    // A server of both generations may word its tools differently in each.
    const modern = isModern ? undefined : await offer(Math.ceil(2 * took) + 1000, true).catch(() => undefined);
    const tools = distinct([...pins.tools, ...(modern?.pins.tools ?? [])]);
    if (JSON.stringify(tools).length > maxPinnedBytes) throw new Error('Its tools are too large to pin.');
    return concealerFor(server.start)({ ...pins, tools });
  } catch (error) {
    for (const notice of refusedFilesIn(output, server)) notify?.(notice);
    const values = doubtfulValuesOf(server.start);
    const lines = harmlessProse(output.replace(stackFrames, ''), values)
      .slice(-maxOutput)
      .split('\n')
      .filter((line) => line.trim() !== '');
    const shown = lines.map((line) => `\n  ${visible(line.trim())}`).join('');
    throw new TrialFailure(
      `The trial start of "${visible(server.name)}" failed, so nothing was changed. ${visible(harmlessProse(messageOf(error), values))}${shown}`,
    );
  }
}

function distinct(tools: readonly JsonObject[]): JsonObject[] {
  return uniqueBy(tools, canonicalJson);
}
