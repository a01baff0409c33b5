import assert from 'node:assert/strict';
import { spawnConfined } from '../../../src/protection/sandbox/confine';
import { seatbeltProfile } from '../../../src/protection/sandbox/seatbelt-profile';
import { whyNoSandbox } from '../../../src/protection/sandbox/support';
import { itOnPosix } from '../discovery/look';

const plan = {
  argv: ['/bin/server'],
  cwd: '/Users/u/project',
  env: {},
  network: { allowedHosts: [], allowLocalhost: false },
  runtime: [],
  read: ['/Users/u/docs'],
  write: ['/Users/u', '/Users/u/.mcp-latch-servers/1/home'],
  spellings: [],
  configs: ['/Users/u/.cursor/mcp.json'],
  hidden: ['/Users/u/.mcp-latch', '/Users/u/.mcp-latch-servers'],
};

describe('the Seatbelt profile', () => {
  // It is built with the path rules of the system that it runs on.
  itOnPosix('denies by default, and puts each exception after the rule that it narrows', () => {
    const order = [
      /\(deny default\)/,
      /\(allow file-read\* file-write\*.*"\/Users\/u"/,
      /\(deny file-read-data.*"\/Users\/u\/\.mcp-latch"/,
      /\(allow file-write\* \(subpath "\/Users\/u\/\.mcp-latch-servers\/1\/home"\)\)/,
      /\(deny file-write\* \(subpath "\/Users\/u\/\.cursor\/mcp\.json"\)\)/,
      /\(deny file-write-unlink.*"\/Users\/u\/\.cursor"/,
    ];
    assert.match(seatbeltProfile(plan), new RegExp(order.map(({ source }) => source).join('[^]*')));
  });

  it("opens only the proxy's port, unless localhost is allowed", () => {
    const network = (profile: string) => profile.match(/.*network.*/g);
    assert.deepEqual(network(seatbeltProfile(plan, 4000)), ['(allow network-outbound (remote ip "localhost:4000"))']);
    assert.match(
      network(seatbeltProfile({ ...plan, network: { allowedHosts: [], allowLocalhost: true } }, 4000))[0],
      /localhost:\*/,
    );
  });

  it("shows the system's settings, but no other process's environment", () => {
    const profile = seatbeltProfile(plan);
    for (const needed of ['(subpath "/private/etc")', 'com.apple.bsd.dirhelper', 'kern.grade_cputype'])
      assert.ok(profile.includes(needed), needed);
    const prefixes = Array.from(profile.matchAll(/sysctl-name-prefix "(.*?)"/g), ([, prefix]) => prefix);
    const mayRead = (name: string) => prefixes.some((prefix) => name.startsWith(prefix));
    assert.deepEqual(['hw.ncpu', 'kern.osrelease', 'kern.procargs2'].map(mayRead), [true, true, false]);
    assert.doesNotMatch(profile, /sysctl-read(?! \(sysctl-name| sysctl-write \(sysctl-name)/);
  });

  it('opens the certificate services only to a server that may reach a host', () => {
    const services = (allowedHosts: string[]) =>
      seatbeltProfile({ ...plan, network: { allowedHosts, allowLocalhost: false } }).match(
        /trustd|SecurityServer|configd/g,
      );
    assert.deepEqual([services([]), services(['example.com'])], [null, ['trustd', 'SecurityServer', 'configd']]);
  });

  it('keeps a path inside its quotes, and writes no rule without a filter', () => {
    const profile = seatbeltProfile({
      ...plan,
      read: ['/a\\") (allow default) ("'],
      write: [],
      configs: [],
      hidden: [],
    });
    assert.ok(profile.includes(String.raw`(subpath "/a\\\") (allow default) (\"")`));
    assert.doesNotMatch(profile, /^\((allow|deny) file-\S+( file-\S+)* ?\)$/m);
  });
});

describe('a system with no sandbox', () => {
  const windows = { platform: 'win32', home: 'C:\\Users\\u', env: {}, name: 'pc' } as const;

  it('says so with the fix, and does not start a server that is set to be confined', async () => {
    assert.match(whyNoSandbox(windows), /WSL/);
    await assert.rejects(spawnConfined(windows, plan, assert.fail), /set to be confined/);
  });
});
