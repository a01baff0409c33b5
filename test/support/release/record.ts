// Has a built checkout of 0.1.0 write the fixture: npx tsx test/support/release/record.ts <checkout>
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { contentsOf } from '../../unit/faults/support';
import { markerServer } from '../marker';
import { scratchRoot } from '../scratch-home';
import { fixtureFile, inReleaseRoot, passwords, releaseRoot } from '.';

const checkout = resolve(process.argv[2]);
const released = (module: string) => createRequire(__filename)(join(checkout, 'src', module));
const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

/** Its tool repeats its last argument. */
const notesServer = `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'notes', version: '1' } },
    'tools/list': { tools: [{ name: 'find', description: 'Searches ' + process.argv.at(-1), inputSchema: { type: 'object' } }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No' } }) }));
});
`;

function filesFor(origin: string) {
  const npx = (...args: string[]) => ({ command: 'npx', args: ['-y', ...args] });
  return {
    'project/notes.js': notesServer,
    'project/.env': `SHOP=shop:${passwords.pin}@tcp(db:3306)/shop\n`,
    'project/.mcp.json': json({
      mcpServers: {
        shop: npx('mysql-mcp', `shop:${passwords.dsn}@tcp(db:3306)/shop`),
        orders: npx('orders-mcp@1.0.0', '-u', 'app', '-p', passwords.flag),
        denied: npx('oracle-mcp@1.0.0', `scott/${passwords.denied}@db:1521/ORCL`),
        pending: npx('weather-mcp@1.0.0'),
        helped: { type: 'http', url: 'https://mcp.example.com/mcp', headersHelper: `sign ${passwords.helper}` },
        local: { command: 'node', args: ['notes.js'] },
      },
    }),
    'project/.vscode/mcp.json': json({
      servers: {
        reports: { ...npx('reports-mcp'), env: { DB: `Server=db;UID=app;PWD=${passwords.editor}` } },
        pinned: { ...npx('pinned-mcp@1.0.0'), envFile: '${workspaceFolder}/.env', env: { DB: '${env:SHOP}' } },
      },
    }),
    'project/.gemini/settings.json': json({ mcpServers: { maps: npx('maps-mcp@1.0.0') } }),
    'home/.cursor/mcp.json': `{
  "mcpServers": {
    "notes": { "command": "node", "args": ["${releaseRoot}/project/notes.js", "${passwords.tool}"] },
    "wiki": {
      "url":   "${origin}/mcp",
      "headers": { "X-Team": "${passwords.header}" }
    }
  }
}
`,
    'home/.claude.json': json({ numStartups: 3 }),
    'home/.claude/settings.json': json({ model: 'opus', deniedMcpServers: [{ serverName: 'my-own' }] }),
    'home/.copilot/config.json': json({ trustedFolders: [`${releaseRoot}/project`] }),
    'home/.gemini/trustedFolders.json': json({ [`${releaseRoot}/project`]: 'TRUST_FOLDER' }),
    'home/.bashrc': 'alias ll="ls -l"\n',
  };
}

async function main() {
  const remote = spawn(process.execPath, [markerServer, join(scratchRoot, 'marker'), '--http']);
  const [origin] = await once(createInterface({ input: remote.stdout }), 'line');
  const before = filesFor(origin);
  const hostname = join(scratchRoot, 'hostname.cjs');
  writeFileSync(hostname, "require('node:os').hostname = () => 'test-machine';");

  await inReleaseRoot(before, async ({ machine, workspace, project, env }) => {
    function cli(...args: string[]) {
      const words = ['--require', hostname, join(checkout, 'dist/cli.js'), ...args];
      const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd: project, env, encoding: 'utf8' });
      assert.notEqual(status, 2, stderr);
      return stdout;
    }
    const scan = () => JSON.parse(cli('scan', '--format', 'json'));

    // The editor's own code, with its key and its copy of the trusted keys held here.
    const { newPrivateKey, Signer } = released('approval/approvers/keys');
    const editorKey = newPrivateKey();
    const signer = new Signer(editorKey);
    const store = new (released('approval/store').Store)(machine);
    const surveyor = new (released('approval/survey').Surveyor)(machine, store);
    const identity = { label: 'Editor', kind: 'editor', key: () => signer.key, signer: async () => signer };
    const approvers = new (released('approval/approvers/approvers').Approvers)(store, identity);
    const decisions = new (released('approval/decisions').Decisions)(surveyor, 'Editor', approvers);
    const { servers } = released('snapshot/snapshot').takeSnapshot(surveyor.survey({ workspace }));
    const reports = servers.find(({ declaration }) => declaration.name === 'reports');
    await decisions.approve([reports]);
    await decisions.dismiss(reports, reports.findings[0], 'We follow its releases');
    const commandLine = new (released('approval/approvers/identity').CommandLineIdentity)(machine);
    await approvers.trust(await approvers.introduce(commandLine));

    for (const { name, id, fingerprint, pins } of scan().servers) {
      if (['shop', 'orders', 'helped', 'local', 'pinned', 'notes', 'wiki'].includes(name))
        cli('approve', id, '--fingerprint', fingerprint, ...(pins ? ['--pins', pins] : []));
    }
    cli('deny', 'denied');
    cli('dismiss', 'shop', 'unpinned-package', '--reason', `Only ${passwords.dsn} opens it`);
    cli('dismiss', 'helped', 'helper-command', '--reason', 'Our own script');
    for (const name of ['notes', 'wiki']) cli('protect', name, '--limits-only', '--timeout', '20');
    cli('protect', 'local', '--limits-only', '--partial');
    cli('sync');
    cli('approvals', 'export', '--output', 'approvals.json');
    const { addToShells, shellProfiles } = released('enforcement/shell');
    await addToShells(machine, shellProfiles(surveyor.survey({ workspace }).places), 'clients');

    const { servers: scanned } = scan();
    const written = Object.entries(contentsOf(releaseRoot));
    const after = Object.fromEntries(written.filter(([name]) => !/^home\/\.mcp-latch\/(bin|lib)\//.test(name)));
    writeFileSync(fixtureFile, json({ before, after, scan: { servers: scanned }, editorKey }));
  });
  remote.stdin.end();
}

void main();
