import type { CallToolResult } from '@modelcontextprotocol/server';
import { version } from '../../package.json';
import { runCode, type Services } from './execution';
import { bounds, sizeOf } from './isolate/messages';
import type { ScriptResult } from './isolate/pool';
import { McpServer, z } from './sdk.library';
import { defaultLimit, searchTools } from './search';

const runCodeDescription = `Run JavaScript that calls the tools found by search_tools. Only the returned value and \
console output come back, so chain calls and filter large results here.
\`await tools["<server>"]["<tool>"](args)\` gives the MCP result { content, structuredContent? }, whose .text joins \
its text parts. A failed call throws.
Each run starts empty, with standard JavaScript, console and setTimeout only: no files, process, imports, URL or \
TextEncoder, and no fetch unless the user allows it. The value may be up to ${sizeOf(bounds.resultBytes)}.`;

/** The SDK turns an error that a tool throws into a result with `isError`. */
export function createServer(services: Services): McpServer {
  const server = new McpServer({ name: 'mcp-latch', title: 'MCP Latch', version });
  server.registerTool(
    'search_tools',
    {
      title: 'Search tools',
      description: 'Find the tools that run_code can call, with their signatures and the limits of a program.',
      inputSchema: z.object({
        query: z.string().max(500).optional().describe('Keywords. Leave out to list all tools.'),
        server: z.string().max(500).optional().describe('Only this server.'),
        details: z.boolean().optional().describe('Add the whole description of each tool and argument.'),
        limit: z.int().min(1).max(500).optional().describe(`Default ${defaultLimit}.`),
      }),
      annotations: { readOnlyHint: true },
    },
    async (search) => ({ content: [{ type: 'text', text: await searchTools(services, search) }] }),
  );
  server.registerTool(
    'run_code',
    {
      title: 'Run code',
      description: runCodeDescription,
      inputSchema: z.object({ code: z.string().describe('The body of an async function. Use return for the value.') }),
      annotations: { destructiveHint: true, openWorldHint: true },
    },
    async ({ code }, context) => resultOf(await runCode(services, code, context.mcpReq.signal)),
  );
  return server;
}

function resultOf({ ok, text, console }: ScriptResult): CallToolResult {
  const texts = console.length > 0 ? [text, `Console:\n${console.join('\n')}`] : [text];
  return { content: texts.map((part) => ({ type: 'text', text: part })), isError: !ok };
}
