import type { Command } from '@commander-js/extra-typings';
import type { Pin } from '../approval/pins/pin';
import { UserError } from '../base/errors';
import { visible, visibleArgument } from '../base/visible';
import type { Server } from '../scan/server';
import { addExamples, UsageError } from './command';
import type { Context } from './context';
import { nameOf, print } from './output';

export function define(command: Command, context: Context): void {
  command
    .description('Approve one exact configuration, with no prompt')
    .argument('<server>')
    .option('--fingerprint <hex>', 'the "fingerprint" that "scan --format json" gave for the version that you reviewed')
    .option('--pins <hex>', 'its "pins"; required where code-loading values come from outside the entry')
    .option('--keep-earlier', 'leave the earlier approval valid too, for switching between branches')
    .action(async (name, values) => {
      const fingerprint = values.fingerprint?.toLowerCase();
      if (fingerprint === undefined) throw new UsageError('Missing --fingerprint: a name alone approves nothing.');
      if (!/^[0-9a-f]{64}$/.test(fingerprint)) throw new UsageError('--fingerprint must be 64 hex digits.');

      const server = context.server(name);
      checkIsAsReviewed(server, fingerprint, values.pins?.toLowerCase());
      const moved = await (await context.decisions()).approve([server], { keepEarlier: values.keepEarlier });
      if (moved.length > 0) throw refusal(server, 'it changed just now');
      print(`Approved ${nameOf(server.declaration)}.`);
    });
  addExamples(command, 'mcp-latch approve github --fingerprint 9f2c…e41a');
}

function checkIsAsReviewed(server: Server, fingerprint: string, pins: string | undefined): void {
  if (server.verdict.status === 'invalid')
    throw new UserError(`${nameOf(server.declaration)} was not approved: ${visible(server.verdict.reason)}.`);
  if (fingerprint !== server.fingerprint) throw refusal(server, 'its fingerprint is not the one given');
  if (pins !== undefined && pins !== server.pins.digest) throw refusal(server, 'its pins are not the ones given');
  // A fingerprint that was reviewed before a pull says nothing of the code that came with it.
  const isPulled = (pin: Pin): boolean =>
    server.verdict.pinMoves.some(({ after, provenance }) => after === pin && provenance?.from === 'elsewhere');
  const loaders = server.pins.items.filter(
    (pin) => pin.loadsCode || (server.verdict.status !== 'approved' && isPulled(pin)),
  );
  if (pins === undefined && loaders.length > 0) {
    const lines = loaders.map(({ name, redacted }) => `\n  ${visible(name)}: ${visibleArgument(redacted)}`);
    throw new UserError(
      `${nameOf(server.declaration)} was not approved: values from outside its entry decide what it runs.${lines.join('')}\nTo approve these too, add --pins ${server.pins.digest ?? ''}`,
    );
  }
}

function refusal({ declaration }: Server, cause: string): UserError {
  return new UserError(
    `${nameOf(declaration)} was not approved: ${cause}. See the current version with "mcp-latch review".`,
  );
}
