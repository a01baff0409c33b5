import assert from 'node:assert/strict';
import { Decisions } from '../../../src/decisions/decisions';
import { Store } from '../../../src/approval/store';
import { Scanner } from '../../../src/scan/scanner';
import { listPage } from '../../../src/editor/panel/list-page';
import { reviewPage } from '../../../src/editor/panel/review-page';
import { Presenter } from '../../../src/editor/panel/presenter';
import { snapshotOf } from '../../support/looking';
import { Scratch } from '../../support/scratch';

const token = 'ghp_' + 'Zq8Lr3Vx7Tn1Bc5Md9Kf2Hw6Js4Py0Ga8Eu3';

describe('the panel’s pages', () => {
  let scratch: Scratch, scanner: Scanner;
  beforeEach(() => {
    scratch = new Scratch();
    scanner = new Scanner(scratch.machine, new Store(scratch.machine));
  });
  const look = (revealed?: Set<string>) => new Presenter(snapshotOf(scratch), scanner.store, {}, revealed);
  const declare = (servers: object) => scratch.write('.vscode/mcp.json', { servers });
  const approveAll = () => new Decisions(scanner, 'test').approve(look().snapshot.servers);
  const card = (presenter = look()) => presenter.cardOf(presenter.groups[0]);
  const filesByRow = () =>
    listPage(look()).rows.map(({ sources }) => sources.map(({ location }) => location.label.split(':')[0]));

  it('joins identical entries of one workspace, and keeps a user’s or a different one apart', () => {
    declare({ a: { type: 'stdio', command: 'tool' } });
    scratch.write('.cursor/mcp.json', { mcpServers: { a: { command: 'tool', args: [] } } });
    scratch.write('.gemini/settings.json', { mcpServers: { a: { command: 'tool', env: { X: '1' } } } });
    scratch.write('~/.cursor/mcp.json', { mcpServers: { a: { command: 'tool' } } });
    assert.deepEqual(filesByRow().sort(), [
      ['.gemini/settings.json'],
      ['.vscode/mcp.json', '.cursor/mcp.json'],
      ['~/.cursor/mcp.json'],
    ]);
  });

  it('keeps a new copy apart from an approved entry, and what is pending first', async () => {
    declare({ a: { command: 'tool' } });
    await approveAll();
    scratch.write('.cursor/mcp.json', { mcpServers: { a: { command: 'tool' } } });
    assert.deepEqual(filesByRow(), [['.cursor/mcp.json'], ['.vscode/mcp.json']]);
  });

  it('gives a card another version when a file joins it or a pin moves', () => {
    declare({ a: { command: 'node', envFile: '${workspaceFolder}/.env' }, b: { command: 'tool' } });
    const versions = () =>
      reviewPage(look())
        .plain.concat(reviewPage(look()).notable)
        .map(({ version }) => version);
    const before = versions();
    scratch.write('.env', 'NODE_OPTIONS=--require x');
    scratch.write('.cursor/mcp.json', { mcpServers: { b: { command: 'tool' } } });
    assert.equal(new Set([...before, ...versions()]).size, 4);
  });

  it('holds no secret in the list, and none of env or headers in a card until it is revealed', () => {
    declare({ a: { command: 'tool', env: { TOKEN: token } }, b: { command: 'tool', args: ['--token', token] } });
    assert(!JSON.stringify([listPage(look()), card()]).includes(token));
    assert.equal(card().secrets, 'masked');
    assert(JSON.stringify(card(look(new Set([card().version])))).includes(token));
  });

  it('reports a swapped credential without showing either value', async () => {
    declare({ a: { url: 'https://example.com', headers: { Authorization: `Bearer ${token}` } } });
    await approveAll();
    declare({ a: { url: 'https://example.com', headers: { Authorization: `Bearer ${token.replace('Z', 'Y')}` } } });
    assert.deepEqual(card().changes, [{ label: 'headers.Authorization', note: 'It has another value.' }]);
  });

  it('gives a changed server a click of its own, however harmless it looks', async () => {
    declare({ a: { command: 'tool' } });
    await approveAll();
    declare({ a: { command: 'tool2' }, b: { command: 'tool' } });
    const { notable, plain } = reviewPage(look());
    assert.deepEqual([notable.map(({ name }) => name), plain.map(({ name }) => name)], [['a'], ['b']]);
  });

  it('puts at most 50 servers behind one button', () => {
    declare(Object.fromEntries(Array.from({ length: 70 }, (_, index) => [`s${index}`, { command: 'tool' }])));
    const { plain, later } = reviewPage(look());
    assert.deepEqual([plain.length, later], [50, 20]);
  });

  it('offers no decision on an invalid entry', () => {
    scratch.write('.vscode/mcp.json', '{ "servers": { "a": { "command": "x", "command": "y" } } }');
    assert.deepEqual(card().can, { approve: false, keepBoth: false, deny: [] });
  });

  it('marks an entry of another machine as not enforced, and offers no decision on it', () => {
    declare({ a: { command: 'tool' } });
    const { snapshot } = look();
    const servers = snapshot.servers.map((server) => ({
      ...server,
      declaration: { ...server.declaration, elsewhere: 'Windows' },
    }));
    const presenter = new Presenter(Object.create(snapshot, { servers: { value: servers } }), scanner.store);
    const [{ shelf, enforcement }] = listPage(presenter).rows;
    assert.deepEqual([shelf, enforcement], ['inactive', [{ how: 'not enforced from here', blocks: false }]]);
    assert.equal(card(presenter).can.approve, false);
  });
});
