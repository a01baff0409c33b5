import { npmPackages } from '../../support/tools';

/** Returns the folder that holds them. Call it in a hook with `installTimeout`. */
export function popularPackages() {
  const versions = {
    '@modelcontextprotocol/server-everything': '2026.8.31',
    '@modelcontextprotocol/server-filesystem': '2026.8.31',
    '@modelcontextprotocol/server-github': '2025.4.8',
    '@modelcontextprotocol/server-memory': '2026.8.31',
    '@modelcontextprotocol/server-sequential-thinking': '2026.8.31',
    '@modelcontextprotocol/server-slack': '2025.4.25',
    '@notionhq/notion-mcp-server': '2.5.2',
    '@playwright/mcp': '0.0.88',
    '@upstash/context7-mcp': '4.7.1',
    'chrome-devtools-mcp': '1.17.0',
    'mcp-remote': '0.18.3',
    'tavily-mcp': '0.2.22',
  };
  return npmPackages('popular-servers', versions, { runScripts: false });
}
