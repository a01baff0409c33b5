import type { Program } from '../../launch/unwrap/model';
import { setOf } from '../../launch/unwrap/options';
import { runningOutputOf } from '../flows';
import { codeSourceOf, inlineCodeOf } from '../interpreters';
import type { Rule } from '../rule';

const socketTools = setOf('nc ncat netcat socat telnet openssl');
const message = 'Connects a shell to the network, which gives another computer control of this one.';

export const reverseShell: Rule = {
  id: 'reverse-shell',
  title: 'Hands a shell to another computer',
  remedy: 'Do not start it. Find out who added the entry, and treat any machine that ran it as compromised.',
  checkServer({ unwrapped: { programs } }, report) {
    for (const program of programs)
      if (givesShell(program)) report('critical', { path: program.words[0].path }, message);
    for (const [, shell] of runningOutputOf(programs, isSocketTool))
      report('critical', { path: shell.words[0].path }, message);
  },
};

function isSocketTool({ name, argv }: Program): boolean {
  return socketTools.has(name) && (name !== 'openssl' || argv.includes('s_client'));
}

function givesShell(program: Program): boolean {
  const { argv, redirects, stdin } = program;
  if (isSocketTool(program)) {
    const startsShell =
      /(?: -[a-z]{0,8}[ec] | --(?:sh-)?exec[ =]|\b(?:exec|system):)['"]?(?:\/[\w/]{0,20})?(?:(?:ba|z|da)?sh|cmd|powershell)\b/i;
    return startsShell.test(argv.join(' ')) || stdin.some((feeder) => codeSourceOf(feeder) === 'stdin');
  }
  if (redirects.some((file) => /^\/dev\/(?:tcp|udp)\//.test(file)))
    return program.name === 'exec' || codeSourceOf(program) === 'stdin';
  const code = inlineCodeOf(program)?.text;
  return (
    code !== undefined && /socket|fsockopen|\bnet\b/i.test(code) && /\/bin\/(?:ba|z)?sh|cmd\.exe|pty\.spawn/.test(code)
  );
}
