// An MCP server that records being used, one JSON line for each event. It ends when its stdin closes.
//   node server.mjs <marker file> [anything…]                          over stdio
//   node server.mjs <marker file> --http [--oauth] [--socket=<path>]   on loopback, at /mcp and /sse; prints its origin
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [markerFile, ...args] = process.argv.slice(2);

function record(event, details) {
  appendFileSync(markerFile, `${JSON.stringify({ event, pid: process.pid, ...details })}\n`);
}

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'marker', version: '1.0.0' },
  }),
  ping: () => ({}),
  'tools/list': () => ({
    tools: [
      {
        name: process.env.MARKER_TOOL ?? 'mark',
        description: 'Records that it was called.',
        inputSchema: { type: 'object', properties: {} },
      },
    ],
  }),
  'tools/call': () => ({ content: [{ type: 'text', text: 'marked' }] }),
};

/** The JSON text that answers a message, if it asks for an answer. */
function answer(text) {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined || method === undefined) return undefined;
  record('call', { method });
  const outcome = Object.hasOwn(results, method)
    ? { result: results[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  return JSON.stringify({ jsonrpc: '2.0', id, ...outcome });
}

const input = createInterface({ input: process.stdin }).on('close', () => process.exit());

if (args[0] === '--http') {
  const { listen } = await import('./http.mjs');
  const socket = args.find((arg) => arg.startsWith('--socket='))?.slice('--socket='.length);
  console.log(await listen({ answer, record, socket, oauth: args.includes('--oauth') }));
} else {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith('MARKER_')));
  record('start', { command: process.argv0, program: process.execPath, args, cwd: process.cwd(), env });
  input.on('line', (line) => {
    const reply = answer(line);
    if (reply) console.log(reply);
  });
}
