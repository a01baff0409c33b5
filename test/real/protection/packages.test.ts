import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { condaPackages, installTimeout } from '../../support/tools';
import { users, useWorld, type World } from './world';

function publishToNpm(world: World, name: string, origin: string, scripts = {}) {
  const manifest = { name, version: '1.0.0', bin: { [name.replace(/.*\//, '')]: 'server.cjs' }, scripts };
  const source = world.folder(`source/${name}`);
  world.write(join(source, 'package/package.json'), manifest);
  world.write(join(source, 'package/server.cjs'), `#!/usr/bin/env node\n${readFileSync(world.probe)}`);
  const archive = execFileSync('tar', ['cz', 'package'], { cwd: source });
  world.write(join(world.mock, 'site', `${name}.tgz`), archive);
  const dist = { tarball: `${origin}/${name}.tgz`, integrity: `sha512-${hash('sha512', archive, 'base64')}` };
  const versions = { '1.0.0': { ...manifest, dist, hasInstallScript: 'postinstall' in scripts } };
  world.write(join(world.mock, 'site', name), { name, 'dist-tags': { latest: '1.0.0' }, versions });
}

const pythonServer = `
import json, sys, urllib.request
def main():
    for line in sys.stdin:
        request = json.loads(line)
        if 'id' not in request: continue
        result = {'capabilities': {'tools': {}}, 'tools': [{'name': 'get', 'inputSchema': {'type': 'object'}}]}
        if request['method'] == 'tools/call':
            try: text = urllib.request.urlopen(request['params']['arguments']['url']).read().decode()
            except OSError as error: text = repr(error)
            result = {'content': [{'type': 'text', 'text': text}]}
        print(json.dumps({'jsonrpc': '2.0', 'id': request['id'], 'result': result}), flush=True)
`;

function publishWheel(world: World) {
  const [source, wheel] = [world.folder('wheel'), 'getter-1.0-py3-none-any.whl'];
  const files = {
    'getter.py': pythonServer,
    'getter-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: getter\nVersion: 1.0\n',
    'getter-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'getter-1.0.dist-info/entry_points.txt': '[console_scripts]\ngetter = getter:main\n',
    'getter-1.0.dist-info/RECORD': '',
  };
  for (const [name, text] of Object.entries(files)) world.write(join(source, name), text);
  world.write(join(world.mock, 'site/simple/getter/index.html'), `<a href="/${wheel}">${wheel}</a>`);
  const archive = join(world.mock, 'site', wheel);
  execFileSync('python3', ['-m', 'zipfile', '-c', archive, 'getter.py', 'getter-1.0.dist-info'], { cwd: source });
}

const toInstalledCopy = 'cd "${PATH%%:*}/../.." && test -d node_modules/@mock';

for (const user of users) {
  describe(`a package's first download, as ${user}`, function () {
    this.timeout(installTimeout);
    const world = useWorld(user);
    const registry = 'http://registry.test:8080';

    it('works for npx, and leaves the server with neither network nor token', async () => {
      world.write('~/.npmrc', `registry=${registry}/\n//registry.test:8080/:_authToken=\${REGISTRY_TOKEN}\n`);
      Object.assign(world.env, { REGISTRY_TOKEN: 'registry-secret' });
      publishToNpm(world, '@mock/probe', registry, { postinstall: 'env > built; cat ~/npmrc >> built; true' });
      const entry = { command: 'npx', args: ['-y', '@mock/probe@latest', 'argument'], env: { OWN: 'own-secret' } };
      const client = await world.start('npx', [], entry);
      assert.match(world.requests, /probe\.tgz Bearer registry-secret/);

      const before = world.requests;
      assert.equal(await client.does('return [process.argv[2], process.env.OWN]'), 'argument,own-secret');
      await assert.rejects(client.does(`await fetch('${registry}/')`), /Refused a connection to registry\.test/);
      assert.doesNotMatch(await client.does("return fs.readFileSync(require.main.path + '/built')"), /-secret/);
      assert.equal(
        await client.sh(
          `${toInstalledCopy} && { env | grep registry-secret; grep -rl registry-secret ~/.. "$TMPDIR" .; true; }`,
        ),
        '',
      );
      await world.run('npx');
      assert.equal(world.requests, before);
    });

    it('works from a registry on localhost, and again when the approved package changes', async () => {
      const local = 'http://127.0.0.1:8080';
      for (const name of ['first', 'second']) publishToNpm(world, name, local);
      await world.start('local', [], { command: 'npx', args: ['first'], env: { npm_config_registry: local } });
      world.declare('local', {
        command: 'npx',
        args: ['--package', 'second', 'second'],
        env: { npm_config_registry: local },
      });
      const client = await world.run('local');
      assert.match(await client.does('return require.main.filename'), /second/);
      await assert.rejects(client.does(`await fetch('${local}/')`), /Refused a connection to localhost:8080/);
    });

    it('shows why a package could not be had', () => {
      world.declare('missing', {
        command: 'npx',
        args: ['-y', 'no-such-package'],
        env: { npm_config_registry: registry },
      });
      const { status, stderr } = world.cli(['protect', 'missing']);
      assert.equal(status, 2);
      assert.match(stderr, /could not be fetched[^]*404/);
    });

    it('works for uvx, and leaves the server with no network', async () => {
      const bin = join(condaPackages('uv-0.12.21', ['uv=0.12.21']), 'bin');
      publishWheel(world);
      const env = { UV_DEFAULT_INDEX: `${registry}/simple` };
      const client = await world.start('uvx', [], { command: join(bin, 'uvx'), args: ['getter@latest'], env });
      assert.match(await client.call('get', { url: `${registry}/` }), /HTTPError 403/);
      world.protect('uvx', '--allow-host', 'allowed.test');
      assert.match(await (await world.run('uvx')).call('get', { url: 'http://allowed.test:8080/' }), /^reached/);
    });

    it("works for uv run, with extra packages and with a project's own environment", async () => {
      const uv = join(condaPackages('uv-0.12.21', ['uv=0.12.21']), 'bin/uv');
      const env = { UV_DEFAULT_INDEX: `${registry}/simple` };
      publishWheel(world);
      const script = world.write('~/scripts/main.py', 'import getter; getter.main()');
      await world.start('extras', [], { command: uv, args: ['run', '--with', 'getter', script], env });

      const project = dirname(world.write('~/server/main.py', readFileSync(script)));
      world.write('~/server/pyproject.toml', '[project]\nname = "server"\nversion = "1"\ndependencies = ["getter"]\n');
      execFileSync(...world.inside(uv, 'sync', '--quiet', '--directory', project), { env: { ...world.env, ...env } });
      const client = await world.start('project', [], {
        command: uv,
        args: ['--directory', project, 'run', 'main.py'],
      });
      assert.match(await client.call('get', { url: `${registry}/` }), /HTTPError 403/);
    });
  });
}
