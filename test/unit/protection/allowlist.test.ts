import assert from 'node:assert/strict';
import { allowedAddresses, hostPattern, refusalOfName } from '../../../src/protection/network/allowlist';

// Nothing here connects or resolves: names get their addresses from the test.
const policy = { allowedHosts: ['api.example.com', '*.example.org', '169.254.0.9'], allowLocalhost: false };
const neverResolve = () => assert.fail('resolved');

describe('the host allowlist', () => {
  it('matches exact names and subdomains, in any case', () => {
    for (const host of ['api.example.com', 'API.Example.com.', 'a.example.org', 'a.b.example.org']) {
      assert.equal(refusalOfName(policy, host), undefined, host);
    }
    for (const host of ['example.com', 'x.api.example.com', 'example.org', 'badexample.org', 'a.example.org.test']) {
      assert.equal(refusalOfName(policy, host)?.kind, 'host', host);
    }
    for (const host of ['', 'a@api.example.com', 'x.test/.example.org', 'x.test\0.example.org', '*.example.org']) {
      assert.equal(refusalOfName(policy, host)?.kind, 'address', host);
    }
  });

  it('never resolves a name that it refuses', () =>
    assert.rejects(allowedAddresses(policy, 'other.test', neverResolve), /Refused/));

  it('refuses an allowed name if any of its addresses is loopback or link-local, even with localhost allowed', async () => {
    const open = { ...policy, allowLocalhost: true };
    for (const address of [
      '127.0.0.2',
      '::1',
      '0.0.0.0',
      '::',
      '::ffff:127.0.0.1',
      '169.254.1.1',
      '::ffff:169.254.1.1',
      'fe80::1',
    ]) {
      await assert.rejects(
        allowedAddresses(open, 'api.example.com', async () => ['192.0.2.1', address]),
        /loopback or link-local/,
        address,
      );
    }
    assert.deepEqual(await allowedAddresses(open, 'api.example.com', async () => ['192.0.2.1', '2001:db8::1']), [
      '192.0.2.1',
      '2001:db8::1',
    ]);
  });

  it('refuses a link-local address even if it is listed', () =>
    assert.match(refusalOfName(policy, '169.254.0.9').message, /link-local/));

  it('knows localhost in every spelling, and only its own setting allows it', async () => {
    for (const host of [
      'localhost',
      'a.localhost',
      '127.1',
      '2130706433',
      '0x7f.1',
      '[::1]',
      '[::ffff:7f00:1]',
      '0.0.0.0',
    ]) {
      assert.equal(
        refusalOfName({ allowedHosts: [hostPattern(host)], allowLocalhost: false }, host)?.kind,
        'localhost',
        host,
      );
      assert.ok(await allowedAddresses({ allowedHosts: [], allowLocalhost: true }, host, neverResolve));
    }
  });

  it('allows a single port of localhost, and no other', () => {
    const one = { allowedHosts: ['127.0.0.1:5432', '[::1]:5432'].map(hostPattern), allowLocalhost: false };
    assert.deepEqual(one.allowedHosts, ['localhost:5432', 'localhost:5432']);
    assert.equal(refusalOfName(one, '127.0.0.1', 5432), undefined);
    assert.equal(refusalOfName(one, 'localhost', 22).port, 22);
    assert.equal(refusalOfName({ allowedHosts: ['*'], allowLocalhost: false }, 'localhost', 22).kind, 'localhost');
    for (const text of ['localhost:0', 'localhost:65536']) assert.throws(() => hostPattern(text), /is not a host/);
  });

  it('stores a pattern in one spelling, and names what is wrong with others', () => {
    assert.deepEqual(['API.Example.com', '*.bücher.example'].map(hostPattern), [
      'api.example.com',
      '*.xn--bcher-kva.example',
    ]);
    for (const text of ['*', '*.com', 'https://example.com', 'example.com:443', 'a.*.com', ''])
      assert.throws(() => hostPattern(text), /is not a host/, text);
  });
});
