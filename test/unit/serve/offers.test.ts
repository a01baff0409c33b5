import assert from 'node:assert/strict';
import { defaultProtection } from '../../../src/approval/protection';
import { Store } from '../../../src/approval/store';
import { Decisions } from '../../../src/decisions/decisions';
import { Scanner } from '../../../src/scan/scanner';
import { Offers } from '../../../src/serve/offers';
import { Scratch } from '../../support/scratch';

describe('the offered servers', () => {
  it('gain a server that is offered while no config changes', async () => {
    const scratch = new Scratch();
    scratch.write('.mcp.json', { mcpServers: { notes: { command: 'notes' } } });
    const scanner = new Scanner(scratch.machine, new Store(scratch.machine));
    const servers = () => scanner.scan({ workspace: scratch.workspace }).servers;
    const decisions = new Decisions(scanner, 'test');
    await decisions.approve(servers());
    const offers = new Offers(scanner, scratch.workspace);
    assert.deepEqual(offers.all(), []);

    await decisions.configure(servers()[0], () => ({ protection: { ...defaultProtection, offer: true } }), 'offered');
    assert.equal(offers.all()[0]?.key, 'notes');
  });
});
