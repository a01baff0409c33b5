import assert from 'node:assert/strict';
import { commands } from '../../../src/cli/commands';
import { Scratch } from '../../support/scratch';

describe('usage', () => {
  const scratch = new Scratch();

  it('gives help with examples for every command', () => {
    const overview = scratch.cli(['--help']).stdout;
    for (const name of commands.keys()) {
      assert.match(overview, new RegExp(`^  ${name} `, 'm'));
      assert.match(scratch.cli([name, '--help']).stdout, new RegExp(`Examples:\\n[^]*mcp-latch ${name}`));
    }
  });

  it('answers "help", "--version" and no command with exit code 0', () => {
    assert.equal(scratch.cli(['help', 'scan']).stdout, scratch.cli(['scan', '-h']).stdout);
    for (const args of [[], ['help'], ['help', 'scan'], ['-v'], ['--version']])
      assert.equal(scratch.cli(args).status, 0);
  });

  for (const [args, message] of [
    [['frobnicate'], /unknown command 'frobnicate'/],
    [['scan', '--nope'], /unknown option '--nope'\nSee "mcp-latch scan --help"/],
    [['scan', '--format', 'xml'], /'xml' is invalid. Allowed choices are text, json/],
    [['scan', 'missing-folder'], /missing-folder is not a folder/],
    [['deny'], /missing required argument 'server'/],
    [['scan', 'a', 'b'], /too many arguments/],
    [['scan', '--x\u001b[2J'], /unknown option '--x⟨U\+001B⟩\[2J'/],
    [['approvals'], /Usage: mcp-latch approvals/],
    [['approvals', 'export', '--expires', 'soon'], /--expires must be a number of days/],
    [['exec', 'claude'], /Name the client after "--"/],
    [['exec', 'claude', '--', '-p'], /Name the client after "--"/],
    [['run', 'github', 'node'], /goes after "--"/],
    [['deny', 'x\u001b[2J'], /No server "x⟨U\+001B⟩\[2J"/],
  ]) {
    it(`exits 2 and names the cause for ${JSON.stringify(args)}`, () => {
      const run = scratch.cli(args);
      assert.equal(run.status, 2);
      assert.match(run.stderr, message);
    });
  }
});
