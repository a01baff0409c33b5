// Stands in for Claude Code: reads the project's config itself, and starts each server that --settings does not deny.
const { spawnSync } = require('node:child_process');
const { readFileSync } = require('node:fs');

const { deniedMcpServers = [] } = JSON.parse(process.argv[2] === '--settings' ? process.argv[3] : '{}');
for (const [name, { command, args }] of Object.entries(JSON.parse(readFileSync('.mcp.json', 'utf8')).mcpServers)) {
  if (!deniedMcpServers.some(({ serverName }) => serverName === name)) spawnSync(command, args);
}
