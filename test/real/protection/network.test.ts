import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { eventually, eventuallyPasses } from '../../support/eventually';
import { mockAddress, processesWith, users, useWorld, type Client } from './world';

const fetches = (client: Client, url: string) => client.does(`return (await fetch('${url}')).text()`);
const dials = (client: Client, host: string) =>
  client.does(`return require('events').once(require('net').connect(5432, '${host}'), 'data')`);
const python = (client: Client, code: string) =>
  client.sh(`/usr/bin/python3 -c "import socket, urllib.request as r; print(${code}.decode())"`);
const pythonFetches = (client: Client, url: string) => python(client, `r.urlopen('${url}').read()`);
const pythonDials = (client: Client, host: string) =>
  python(client, `socket.create_connection(('${host}', 5432)).recv(9)`);

// How aiohttp connects: with no regard for the proxy variables.
const asyncioRequest = `import asyncio
async def main():
    reader, writer = await asyncio.open_connection('allowed.test', 8443, ssl=True)
    writer.write(b'GET / HTTP/1.0\\r\\nHost: allowed.test\\r\\n\\r\\n')
    print(await reader.read())
asyncio.run(main())`;

for (const user of users) {
  describe(`a confined server's network, as ${user}`, () => {
    const world = useWorld(user);
    const env = { NODE_EXTRA_CA_CERTS: world.certificate, SSL_CERT_FILE: world.certificate };

    it('is absent by default, and what it tried is reported', async () => {
      const client = await world.start('offline');
      for (const host of ['allowed.test', mockAddress, 'localhost', '127.0.0.1']) {
        await assert.rejects(fetches(client, `http://${host}:8080/`), /MCP Latch: Refused a connection/);
      }
      await assert.rejects(pythonFetches(client, 'http://other.test:8080/'), /403/);
      assert.equal(world.requests, '');
      await eventuallyPasses(() =>
        assert.match(world.protect('offline', '--show'), /--allow-host other\.test[^]*--allow-host allowed\.test/),
      );
      assert.match(world.cli(['log']).stdout, /Refused a connection to allowed\.test/);
    });

    it('gains a refused host or port at the next call, by the command that is shown, and loses it again', async () => {
      const client = await world.start('live');
      const allow = async (item: string) => {
        const command = new RegExp(`Refused a connection to ${item}\\. To allow it: mcp-latch protect (.*)`);
        const [name, ...options] = (
          await eventually(() => command.exec(world.protect('live', '--show')) ?? false)
        )[1].split(' ');
        assert.match(world.protect(name, ...options), /A running server has this at its next call/);
      };
      await assert.rejects(dials(client, 'allowed.test'), /Refused/);
      await allow('allowed.test');
      assert.equal(await dials(client, 'allowed.test'), 'plain tcp');

      await assert.rejects(pythonDials(client, '127.0.0.1'), /403/);
      await allow('localhost:5432');
      assert.deepEqual(
        [await dials(client, 'localhost'), await pythonDials(client, '127.0.0.1')],
        ['plain tcp', 'plain tcp'],
      );
      await assert.rejects(fetches(client, 'http://localhost:8080/'), /Refused a connection to localhost:8080/);
      // From the next start, also for a program that knows nothing of the proxy.
      const direct = `/usr/bin/python3 -I -c "import socket; print(socket.create_connection(('127.0.0.1', 5432)).recv(9))"`;
      assert.match(await (await world.run('live')).sh(direct), /plain tcp/);

      assert.match(world.protect('live', '--remove', 'allowed.test'), /Restart the server/);
      await assert.rejects(dials(client, 'allowed.test'), /Refused/);
      world.protect('live', '--allow-host', '127.0.0.1');
      assert.match(await fetches(client, 'http://127.0.0.1:8080/'), /^reached/);
    });

    it('lets it call a listener of its own, which is no refusal', async () => {
      const client = await world.start('sidecar');
      const listen = `await new Promise((done) => require('http').createServer((_, r) => r.end('own')).listen(8080, done))`;
      await client.does(listen);
      assert.equal(await fetches(client, 'http://localhost:8080/'), 'own');
      const inPython = `['-c', "import urllib.request as r; print(r.urlopen('http://127.0.0.1:8080/').read())"]`;
      const run = `require('util').promisify(require('child_process').execFile)('/usr/bin/python3', ${inPython})`;
      assert.match(await client.does(`return (await ${run}).stdout`), /own/);
      assert.doesNotMatch(client.log, /Refused/);
    });

    it('is whole for a server that is only limited, which shows that the mocks answer', async () => {
      const client = await world.start('control', ['--limits-only']);
      for (const host of ['other.test', 'rebound.test', 'localhost'])
        assert.equal(await dials(client, host), 'plain tcp');
    });

    it('reaches allowed hosts from unmodified clients, and no others', async () => {
      const hosts = ['allowed.test', '*.wild.test', 'rebound.test'].flatMap((host) => ['--allow-host', host]);
      const client = await world.start('online', hosts, { env });
      for (const url of ['http://allowed.test:8080/', 'https://allowed.test:8443/', 'http://api.wild.test:8080/']) {
        assert.match(await fetches(client, url), /^reached/);
        assert.match(await pythonFetches(client, url), /^reached/);
      }
      assert.equal(await dials(client, 'allowed.test'), 'plain tcp');
      assert.equal(await pythonDials(client, 'allowed.test'), 'plain tcp');
      assert.match(await client.sh(`/usr/bin/python3 -c "${asyncioRequest}"`), /reached allowed\.test/);
      assert.match(
        await client.sh(`node -e "fetch('https://allowed.test:8443/').then((r) => r.text()).then(console.log)"`),
        /^reached/,
      );

      const before = world.requests;
      for (const url of ['https://other.test:8443/', 'http://wild.test:8080/', `http://${mockAddress}:8080/`]) {
        await assert.rejects(fetches(client, url), /MCP Latch: Refused a connection/);
        await assert.rejects(pythonFetches(client, url), /403/);
      }
      await assert.rejects(fetches(client, 'http://rebound.test:8080/'), /leads to 127\.0\.0\.1/);
      await assert.rejects(fetches(client, 'http://localhost:8080/'), /Refused a connection to localhost:8080/);
      await assert.rejects(pythonFetches(client, 'http://127.0.0.1:8080/'), /403/);
      await assert.rejects(pythonDials(client, 'other.test'), /403/);
      // Without our helpers, it finds no way out at all.
      const direct = `/usr/bin/python3 -I -c "import socket; socket.create_connection(('${mockAddress}', 5432))"`;
      await assert.rejects(client.sh(direct), /unreachable/);
      assert.equal(world.requests, before);
      await assert.rejects(fetches(client, 'http://allowed.test:8080/away'), /Refused a connection to other\.test/);
      assert.deepEqual(
        processesWith('bridge.js').filter((line) => line.includes(world.root) && !line.includes('bwrap')),
        [],
      );
    });

    it('reaches an allowed host from the first line of the server, in Node or not', async () => {
      const inPython = `import urllib.request as r; print(r.urlopen('http://allowed.test:8080/').read())`;
      const script = (name: string, text: string) => world.write(join(dirname(world.probe), name), text);
      const fetchFirst = `require('net').connect(8080, 'allowed.test').end('GET / HTTP/1.0\\r\\n\\r\\n').pipe(process.stderr);`;
      const entries = {
        node: { args: [script('eager.cjs', `${fetchFirst} require('./probe-server.cjs');`)] },
        shell: { command: 'sh', args: ['-c', '/usr/bin/python3 -c "$1" >&2; exec node "$0"', world.probe, inPython] },
      };
      for (const [name, entry] of Object.entries(entries)) {
        const client = await world.start(name, ['--allow-host', 'allowed.test'], entry);
        await eventuallyPasses(() => assert.match(client.log, /reached/));
        assert.doesNotMatch(await client.sh('env'), /BRIDGE|NODE_CHANNEL/);
      }
    });

    it('runs no line of the server while its way out is still being opened', async () => {
      const look = `console.error('processes:', require('fs').readdirSync('/proc').filter(Number).length);`;
      const script = world.write(join(dirname(world.probe), 'look.cjs'), `${look} require('./probe-server.cjs');`);
      const client = await world.start('first', ['--allow-host', 'allowed.test'], { args: [script] });
      // Itself and bubblewrap.
      await eventuallyPasses(() => assert.match(client.log, /processes: 2\n/));
    });

    it('reaches localhost, in any protocol, only when that is allowed', async () => {
      const client = await world.start('local', ['--allow-localhost']);
      assert.match(await fetches(client, 'http://localhost:8080/'), /^reached/);
      assert.match(await pythonFetches(client, 'http://127.0.0.1:8080/'), /^reached/);
      assert.equal(await dials(client, '127.0.0.1'), 'plain tcp');
      assert.equal(await pythonDials(client, 'localhost'), 'plain tcp');
      await assert.rejects(fetches(client, 'http://allowed.test:8080/'), /Refused/);
    });
  });
}
