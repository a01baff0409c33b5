import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Places } from '../../../src/config/places';
import { Reader } from '../../../src/config/reader';
import { loadedProfile } from '../../../src/edits/powershell-profiles';
import { addToShells, shellProfiles } from '../../../src/edits/shell';
import { installLauncher } from '../../../src/protection/installation';
import { powerShellLauncher } from '../../../src/protection/launcher-scripts';
import { eventually } from '../../support/eventually';
import { onLoopback } from '../../support/loopback';
import { cliPath, Scratch } from '../../support/scratch';
import { condaPackages, installTimeout } from '../../support/tools';

function withStandIn(scratch: Scratch, script: string) {
  const program = scratch.write('~/bin/copilot', `#!${process.execPath}\n${script}`);
  chmodSync(program, 0o755);
  scratch.write('.mcp.json', { mcpServers: { fresh: { command: 'node', args: ['server.js', 'two words'] } } });
  return dirname(program) + delimiter + process.env.PATH;
}

const powerShell = () => join(condaPackages('powershell-7.6.6', ['powershell=7.6.6']), 'bin/pwsh');
const dotnetVariables = (pwsh: string) => ({
  DOTNET_ROOT: join(dirname(pwsh), '../lib/dotnet'),
  POWERSHELL_TELEMETRY_OPTOUT: '1',
  POWERSHELL_UPDATECHECK: 'Off',
});

describe('shell set-up', () => {
  const shells = {
    bash: () => ['bash', '-ic'],
    zsh: () => ['zsh', '-ic'],
    fish: () => ['fish', '-c'],
    pwsh: () => [powerShell(), '-Command'],
  };
  for (const [name, find] of Object.entries(shells)) {
    it(`sends a client through exec in ${name}, and puts mcp-latch on PATH`, async function () {
      this.timeout(installTimeout);
      const scratch = new Scratch();
      const home = scratch.folder("it's $home");
      const PATH = withStandIn(scratch, 'console.log(JSON.stringify(process.argv.slice(2)))');
      const machine = { ...scratch.machine, home, env: { HOME: home, SHELL: name, PATH } };
      installLauncher(machine, dirname(cliPath));
      const profiles = shellProfiles(new Places(machine, scratch.workspace, new Reader()));
      for (const feature of ['clients', 'path'] as const) await addToShells(machine, profiles, feature);

      const [shell, flag] = find();
      const { stdout, stderr } = spawnSync(...onLoopback(shell, [flag, "copilot -p 'a b'; mcp-latch --version"]), {
        cwd: scratch.project,
        env: { ...machine.env, ...dotnetVariables(shell) },
        encoding: 'utf8',
        detached: true,
      });
      assert.match(stdout, /^\["--disable-mcp-server=fresh","-p","a b"\]\n\d+\.\d+\.\d+$/m, stderr);
    });
  }
});

describe("Windows's PowerShell scripts, run by PowerShell on Linux", () => {
  const scratch = new Scratch();
  const home = scratch.folder("café's");
  let pwsh: string;
  let env: Record<string, string>;
  before(function () {
    this.timeout(installTimeout);
    pwsh = powerShell();
    env = { HOME: home, PATH: process.env.PATH, ...dotnetVariables(pwsh) };
  });

  it('pass on a prompt as it is, and the exit code, also when the recorded Node is gone', () => {
    const cli = scratch.write(
      join(home, 'cli.js'),
      'console.log(JSON.stringify(process.argv.slice(2))); process.exit(7)',
    );
    for (const node of [process.execPath, '/gone/node']) {
      const launcher = scratch.write(
        'launcher.ps1',
        powerShellLauncher({ home, cli, runtime: { node, isElectron: false } }),
      );
      const line = `& '${launcher}' exec '--' claude 'a&b' '%PATH%' "c\`nd"; exit $LASTEXITCODE`;
      const { stdout, status } = spawnSync(...onLoopback(pwsh, ['-Command', line]), { env, encoding: 'utf8' });
      assert.deepEqual([JSON.parse(stdout), status], [['exec', '--', 'claude', 'a&b', '%PATH%', 'c\nd'], 7]);
    }
  });

  it('go into the profile that PowerShell names, and into none that its policy would refuse', () => {
    const under = (policy: string) => {
      const script = `#!/bin/sh\nexec '${onLoopback(pwsh).flat().join("' '")}' -Command "function Get-ExecutionPolicy { '${policy}' }; $4"`;
      chmodSync(scratch.write(policy, script), 0o755);
      return loadedProfile(scratch.path(policy), { ...scratch.machine, env });
    };
    assert.equal(under('RemoteSigned'), join(home, '.config/powershell/profile.ps1'));
    assert.equal(under('Restricted'), undefined);
  });
});

describe('exec on a terminal', () => {
  it('shows the whole command, and then hands the terminal and one Ctrl+C to the client', async () => {
    const scratch = new Scratch();
    const PATH = withStandIn(
      scratch,
      `console.log('started', process.stdin.isTTY, JSON.stringify(process.argv.slice(2)));
      process.stdin.on('data', (line) => console.log('read', String(line)));
      let interrupts = 0;
      process.on('SIGINT', () => (interrupts++, setTimeout(() => process.exit(40 + interrupts), 500)));`,
    );
    const line = `exec '${process.execPath}' '${cliPath}' exec -- copilot`;
    const terminal = spawn('script', ['-qec', line, '/dev/null'], {
      cwd: scratch.project,
      env: { ...scratch.env, PATH },
    });
    let screen = '';
    terminal.stdout.on('data', (chunk) => (screen += chunk));
    try {
      await eventually(() => screen.includes('[a]pprove'));
      assert.match(screen, /node server\.js "two words"/);
      terminal.stdin.write('a\r');
      await eventually(() => screen.includes('started true []'));
      terminal.stdin.write('typed\r');
      await eventually(() => screen.includes('read typed'));
      terminal.stdin.write('\x03');
      assert.deepEqual(await once(terminal, 'exit'), [41, null]);
    } finally {
      terminal.kill();
    }
  });
});
