// Each server is declared as its README says, and gets nothing but what is proposed for it.
// An outside service is a mock that has the service's name inside the tests' own network namespace.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { eventually, eventuallyPasses } from '../../support/eventually';
import { Registry } from '../../support/registry';
import { installTimeout } from '../../support/tools';
import { popularPackages } from './popular-packages';
import { useWorld, type Client } from './world';

const noise = `<canvas width=1100 height=1000></canvas><script>
  const image = new ImageData(1100, 1000);
  image.data.forEach((_, index) => (image.data[index] = index % 4 === 3 ? 255 : Math.random() * 256));
  document.querySelector('canvas').getContext('2d').putImageData(image, 0, 0);
</script>`;

describe('popular servers under the protection that is proposed for them', () => {
  // Chromium's own sandbox refuses to run as root.
  const world = useWorld('an ordinary user');
  const site = (path: string, content: unknown) => world.write(join(world.mock, 'site', path), content);
  let packages: string;

  before(function () {
    this.timeout(installTimeout);
    packages = popularPackages();
    const registry = new Registry(world);
    registry.origin = 'http://registry.test:8080';
    registry.mirror(packages);
    symlinkSync(join(registry.folder, 'site'), join(world.mock, 'site'));
    world.write('~/.npmrc', `registry=${registry.origin}/\nupdate-notifier=false\n`);
    Object.assign(world.env, { NODE_EXTRA_CA_CERTS: world.certificate });
    site('page.html', '<title>Mock page</title><h1>Hello from the mock</h1>');

    // Both browser servers look for Google Chrome. In this namespace, Debian's Chromium is in its place.
    const opt = world.folder('opt');
    symlinkSync('/usr/bin/chromium-headless-shell', join(world.folder('opt/google/chrome'), 'chrome'));
    // Some installations of Node are in the folder that this covers.
    const node = /^\/opt\/[^/]+/.exec(process.execPath)?.[0];
    if (node) world.administer('mount --rbind "$1" "$2"', node, world.folder(node));
    world.administer('mount --rbind "$1" /opt', opt);
  });

  /** Returns the running server, once the sentence that was accepted for it has been checked. */
  async function start(name: string, args: string[], proposed: string | undefined, env?: object) {
    world.write('~/.cursor/mcp.json', { mcpServers: { [name]: { command: 'npx', args, env } } });
    world.approve(name);
    assert.equal(/^Proposed for "\w+": (.*)/m.exec(world.protect(name, '--accept'))?.[1], proposed);
    const { command, args: wrapped } = JSON.parse(readFileSync(world.path('~/.cursor/mcp.json'), 'utf8')).mcpServers[
      name
    ];
    return (running = await world.connect([command, ...wrapped], env));
  }
  let running: Client | undefined;
  afterEach(() => running?.close());

  it('filesystem writes in the folder that its arguments name', async () => {
    const desktop = world.folder('home/Desktop');
    const args = ['-y', '@modelcontextprotocol/server-filesystem', desktop];
    const client = await start('filesystem', args, `Let it read and write ${desktop}.`);
    await client.call('write_file', { path: join(desktop, 'note'), content: 'written' });
    assert.equal(readFileSync(join(desktop, 'note'), 'utf8'), 'written');
  });

  it('memory remembers from one start to the next', async () => {
    const client = await start('memory', ['-y', '@modelcontextprotocol/server-memory'], undefined);
    await client.call('create_entities', { entities: [{ name: 'Ada', entityType: 'person', observations: [] }] });
    await client.close();
    assert.match(await (running = await world.run('memory')).call('read_graph'), /Ada/);
  });

  it('everything adds', async () => {
    const client = await start('everything', ['-y', '@modelcontextprotocol/server-everything'], undefined);
    assert.match(await client.call('get-sum', { a: 40, b: 2 }), /42/);
  });

  it('sequential-thinking takes a thought', async () => {
    const client = await start('thinking', ['-y', '@modelcontextprotocol/server-sequential-thinking'], undefined);
    const thought = { thought: 'First', thoughtNumber: 1, totalThoughts: 2, nextThoughtNeeded: true };
    assert.match(await client.call('sequentialthinking', thought), /"thoughtHistoryLength": 1/);
  });

  const forBrowser = 'Let it reach any host and every port of localhost; use 2048 MB and 120 s a call.';
  const isPng = (file: string) => readFileSync(resolve(world.project, file)).subarray(1, 4).toString() === 'PNG';

  /** Runs a program beside the mock until the test ends, and waits for its first output. */
  async function serve(args: string[]) {
    const child = spawn(...world.inside('env', 'PORT=3001', process.execPath, ...args), { env: world.env });
    stops.push(() => child.kill());
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    await eventually(() => /listening/.test(output));
  }
  const stops: (() => unknown)[] = [];
  after(() => stops.map((stop) => stop()));
  const devServer = (port: number) =>
    serve([
      '-e',
      `http.createServer((_, r) => r.end('<html><title>Dev server</title>')).listen(${port}, () => console.log('listening'))`,
    ]);

  // A browser server has short time limits of its own, which a busy machine can miss.
  const withinCallLimit = { interval: 1000 };
  const patiently = (client: Client, tool: string, args: object) =>
    eventually(() => client.call(tool, args), withinCallLimit);
  const shows = (client: Client, tool: string, args: object, wanted: RegExp) =>
    eventuallyPasses(async () => assert.match(await client.call(tool, args), wanted), withinCallLimit);

  it('playwright opens a site and a dev server that started after it, and its screenshot can be opened', async () => {
    const client = await start('playwright', ['@playwright/mcp@latest'], forBrowser);
    const open = (url: string) => patiently(client, 'browser_navigate', { url });
    await open('http://allowed.test:8080/page.html');
    await shows(client, 'browser_snapshot', {}, /Hello from the mock/);
    await devServer(5173);
    await open('http://localhost:5173/');
    await shows(client, 'browser_snapshot', {}, /Dev server/);
    const report = await patiently(client, 'browser_take_screenshot', { type: 'png' });
    assert.ok(isPng(/\]\((.*\.png)\)/.exec(report)[1]), report);
  });

  it('chrome-devtools opens a site and a dev server that started after it, and its screenshot can be opened', async () => {
    const client = await start('devtools', ['-y', 'chrome-devtools-mcp@latest'], forBrowser);
    const page = { pageId: 1 };
    const open = (url: string) => patiently(client, 'navigate_page', { ...page, type: 'url', url, timeout: 100_000 });
    await open('http://allowed.test:8080/page.html');
    await shows(client, 'take_snapshot', page, /Hello from the mock/);
    await devServer(5174);
    await open('http://localhost:5174/');
    await shows(client, 'take_snapshot', page, /Dev server/);
    // It saves a screenshot only if that is too large to send.
    site('noise.html', noise);
    await open('http://allowed.test:8080/noise.html');
    const report = await patiently(client, 'take_screenshot', { ...page, fullPage: true });
    assert.ok(isPng(/\/\S+\.png/.exec(report)?.[0] ?? assert.fail(report)));
  });

  it('mcp-remote calls a tool of the server in its arguments', async () => {
    await serve([
      join(packages, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js'),
      'streamableHttp',
    ]);
    const client = await start('remote', ['mcp-remote', 'http://localhost:3001/mcp'], 'Let it reach localhost:3001.');
    assert.match(await client.call('echo', { message: 'through' }), /through/);
  });

  it('context7 finds a library, at a mock of context7.com', async () => {
    site('api/v2/libs/search', { results: [{ id: '/mock/react', title: 'React', description: 'Mocked' }] });
    const args = ['-y', '@upstash/context7-mcp', '--api-key', 'YOUR_API_KEY'];
    const client = await start('context7', args, 'Let it reach context7.com.');
    assert.match(await client.call('resolve-library-id', { libraryName: 'react', query: 'hooks' }), /\/mock\/react/);
  });

  it('notion reads its user, at a mock of api.notion.com', async () => {
    site('v1/users/me', { object: 'user', name: 'Mock bot' });
    const env = { NOTION_TOKEN: 'ntn_made_up' };
    const client = await start('notion', ['-y', '@notionhq/notion-mcp-server'], 'Let it reach api.notion.com.', env);
    assert.match(await client.call('API-get-self'), /Mock bot/);
  });

  it('github lists commits, at a mock of api.github.com', async () => {
    site('repos/mock/app/commits', [{ sha: 'mock-commit' }]);
    const env = { GITHUB_PERSONAL_ACCESS_TOKEN: 'made-up' };
    const client = await start(
      'github',
      ['-y', '@modelcontextprotocol/server-github'],
      'Let it reach api.github.com.',
      env,
    );
    assert.match(await client.call('list_commits', { owner: 'mock', repo: 'app' }), /mock-commit/);
  });

  it('slack lists users, at a mock of slack.com', async () => {
    site('api/users.list', { ok: true, members: [{ name: 'mock-user' }] });
    const env = { SLACK_BOT_TOKEN: 'xoxb-your-bot-token', SLACK_TEAM_ID: 'T01234567' };
    const client = await start('slack', ['-y', '@modelcontextprotocol/server-slack'], 'Let it reach slack.com.', env);
    assert.match(await client.call('slack_get_users'), /mock-user/);
  });

  it('tavily searches, at a mock of api.tavily.com', async () => {
    site('search', { query: 'q', results: [{ title: 'Mock result', url: 'http://allowed.test/', content: 'Found' }] });
    const env = { TAVILY_API_KEY: 'your-api-key-here' };
    const client = await start('tavily', ['-y', 'tavily-mcp@latest'], 'Let it reach api.tavily.com.', env);
    assert.match(await client.call('tavily_search', { query: 'q' }), /Mock result/);
  });
});
