import { Store } from '../approval/store';
import type { Machine } from '../base/machine';
import { visible } from '../base/visible';
import { maxMessageBytes } from '../protection/relay/framing';
import { Scanner } from '../scan/scanner';
import { IsolatePool } from './isolate/pool';
import { createServer } from './mcp-server';
import { Offers, strictestLimits } from './offers';
import { serveStdio, StdioServerTransport } from './sdk.library';
import { Sessions } from './sessions';
import type { EditorWindow } from './window';

/** Serves on standard input and output until the client goes, and then ends the process. */
export async function serve(machine: Machine, { workspace, trustedKeys }: EditorWindow): Promise<never> {
  const { stdin, stdout, stderr } = process;
  const accepted = trustedKeys && { get: () => trustedKeys, set: () => Promise.resolve() };
  const offers = new Offers(new Scanner(machine, new Store(machine, { accepted })), workspace);
  // Every running server pipes its log here.
  const sessions = new Sessions(
    offers,
    stderr.setMaxListeners(0).on('error', () => undefined),
  );
  const isolates = new IsolatePool();
  await isolates.warm(strictestLimits(offers.all()).memoryMb);

  const transport = new StdioServerTransport(stdin, stdout, { maxBufferSize: maxMessageBytes });
  const connection = serveStdio(() => createServer({ offers, sessions, isolates }), {
    transport,
    onerror: ({ message }) => stderr.write(`MCP Latch: ${visible(message.slice(0, 500))}\n`),
  });
  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => resolve(onclose?.());
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  await connection.close();
  await sessions.close();
  process.exit();
}
