import { boolean, int, object, string } from 'zod';

export { McpServer } from '@modelcontextprotocol/server';
export { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';

export const z = { boolean, int, object, string };
