import assert from 'node:assert/strict';
import fc from 'fast-check';
import { withoutBatchShell } from '../../../src/blocking/gate/batch-shell';

const shell = 'C:\\Windows\\system32\\cmd.exe';
const npx = 'C:\\Program Files\\nodejs\\npx.CMD';

function read(line: string, { platform = 'win32', program = shell } = {}) {
  const env = new Map([['Path', 'C:\\Windows;C:\\Program Files\\nodejs']]);
  const argv = [program, '/d', '/s', '/c', `"${line}"`];
  const machine = { platform, home: 'C:\\Users\\u', env: { ComSpec: shell }, name: 'test' };
  return withoutBatchShell(
    { kind: 'stdio', argv, cwd: 'C:\\project', env, exempt: [], appliesTo: () => true },
    machine,
  );
}

describe('a batch file that VS Code starts through cmd.exe', () => {
  it('is read back from the quoting of 1.114', () => {
    assert.deepEqual(read(`"${npx}" -y  "a b" {"c":1}`).argv, [npx, '-y', '', 'a b', '{"c":1}']);
  });

  it('is read back from the quoting of 1.139, whatever its arguments', () => {
    const text = fc.string({ unit: fc.constantFrom('a', ' ', '"', '\\', '&') });
    const property = fc.property(fc.array(text), (args) => {
      const line = [npx, ...args].map((word) => `"${word.replaceAll('"', '""')}"`).join(' ');
      assert.deepEqual(read(line).argv, [npx, ...args]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('matches only a command that Windows would find there', () => {
    const { isProgram } = read(`"${npx}"`);
    for (const command of ['npx', 'NPX.cmd', 'C:/Program Files/nodejs/npx']) assert(isProgram(command), command);
    for (const command of ['npm', './npx', 'nodejs\\npx']) assert(!isProgram(command), command);
    assert(!read('C:\\elsewhere\\npx.cmd').isProgram('npx'));
    assert(!read('C:\\project\\npx.cmd').isProgram('npx'));
    assert(read('C:\\project\\tools\\run.bat').isProgram('./tools/run.bat'));
  });

  it('is not taken for one on another platform, in another shell or for another kind of file', () => {
    assert.equal(read('C:\\a.cmd', { platform: 'linux' }), undefined);
    assert.equal(read('C:\\a.cmd', { program: 'C:\\project\\cmd.exe' }), undefined);
    assert.equal(read('C:\\a.exe'), undefined);
  });
});
