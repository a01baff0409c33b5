import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { defaultProtection } from '../../../src/approval/protection';
import { Store } from '../../../src/approval/store';
import { Decisions } from '../../../src/decisions/decisions';
import { storedPolicy } from '../../../src/protection/network/stored-policy';
import { Scanner } from '../../../src/scan/scanner';
import { Scratch } from '../../support/scratch';

describe("a running server's hosts", () => {
  it('follow its decision only as an approver signed it, and in an editor only one whom that trusts', async () => {
    const scratch = new Scratch();
    const { machine, workspace } = scratch;
    scratch.write('.mcp.json', { mcpServers: { notes: { command: 'notes' } } });
    const store = new Store(machine);
    const scanner = new Scanner(machine, store);
    const [server] = scanner.scan({ workspace }).servers;
    const { id } = server.declaration;
    const decisions = new Decisions(scanner, 'test');
    await decisions.approve([server]);
    const policies = [undefined, [...store.trustedKeys()], ['another key']].map((approvers) =>
      storedPolicy({ machine, id, protection: defaultProtection, approvers }),
    );
    const hosts = () => policies.map((policy) => policy().allowedHosts.join());

    await decisions.configure(server, () => ({ protection: { ...defaultProtection, allowedHosts: ['a.test'] } }), '');
    assert.deepEqual(hosts(), ['a.test', 'a.test', '']);
    writeFileSync(store.fileOf(id), readFileSync(store.fileOf(id), 'utf8').replace('a.test', 'b.test'));
    assert.deepEqual(hosts(), ['a.test', 'a.test', '']);
  });
});
