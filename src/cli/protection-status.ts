import type { Protection } from '../approval/protection';
import type { Machine } from '../base/machine';
import { counted, visible, visibleArgument } from '../base/visible';
import { helperOnDisk } from '../blocking/agent-host/registration';
import { isLocalhost } from '../protection/network/allowlist';
import { readNotices } from '../protection/notice-store';
import { whyCannotGuard } from '../protection/obstacles';
import { openNotices, pinnedTools, withheldOf } from '../protection/withheld';
import { coverageOf, describeGap, isRewritable } from '../scan/may-start';
import type { Server } from '../scan/server';
import { nameOf } from './output';

/** What is in force for a server, as lines. `inFull` adds what each pinned tool says of itself. */
export function describeProtection(server: Server, machine: Machine, inFull: boolean): string[] {
  const { declaration, record } = server;
  const protection = record?.protection;
  if (!protection) {
    const obstacle = whyCannotGuard(declaration);
    return [
      obstacle === undefined
        ? `${nameOf(declaration)} is not protected.`
        : `Cannot guard ${nameOf(declaration)}: ${obstacle}.`,
    ];
  }
  const { id } = declaration;
  const { pinned, timeoutSeconds, maxCallsPerMinute, code } = protection;
  const isLocal = declaration.launch.transport === 'stdio';
  const { covered, uncovered } = coverageOf(declaration);
  const helper = helperOnDisk(machine);
  const gap = describeGap({ covered, uncovered }, server, helper !== undefined && !helper.lostIn);
  const notices = readNotices(machine, id);
  const tools = pinnedTools(pinned);
  const rows: [string, string | false][] = [
    ...(isLocal ? sandboxRows(protection) : []),
    [
      'Calls',
      `${timeoutSeconds} s each${protection.allowProgress ? ' or since its last progress' : ''}, ${maxCallsPerMinute} a minute`,
    ],
    [
      'Offered',
      protection.offer &&
        `to programs of up to ${code.timeoutSeconds} s, ${code.memoryMb} MB and ${counted(code.maxCalls, 'call')}, ${code.fetch ? 'with' : 'without'} fetch`,
    ],
    ['Applies in', [...covered, '"mcp-latch run"'].join(', ')],
    ['NOT in', gap !== undefined && `${uncovered.join(', ')}. ${gap}`],
    ['', uncovered.length > 0 && isRewritable(declaration) && `To cover those: mcp-latch protect ${id} --edit-config`],
    [
      'Pinned',
      [counted(tools.length, 'tool'), ...(pinned.instructions === undefined ? [] : ['instructions'])].join(' and '),
    ],
  ];
  return [
    `${nameOf(declaration)} is protected.`,
    ...rows.flatMap(([label, value]) => (value === false ? [] : [`  ${label.padEnd(11)}${value}`])),
    ...tools.map(({ name, description }) => `    ${name}${inFull && description ? `: ${description}` : ''}`),
    ...(inFull ? (pinned.instructions?.split('\n').map((line) => `    | ${visible(line)}`) ?? []) : []),
    ...openNotices(notices, protection).map((notice) => {
      const grant =
        notice.kind === 'host'
          ? `--allow-host ${visibleArgument(notice.host)}`
          : notice.kind === 'localhost' && '--allow-localhost';
      return `${visible(notice.message)}${grant ? ` To allow it: mcp-latch protect ${id} ${grant}` : ''}`;
    }),
    ...withheldOf(notices, pinned).flatMap(({ title, diff, digest }) => [
      '',
      `Withheld: ${title}`,
      ...diff,
      `To approve it: mcp-latch protect ${id} --approve-tool ${digest}`,
    ]),
  ];
}

function sandboxRows(protection: Protection): [string, string][] {
  const { mode, allowedHosts, allowLocalhost, readPaths, writePaths, memoryMb } = protection;
  const memory: [string, string] = ['Memory', `${memoryMb} MB`];
  if (mode === 'limits') return [['Sandbox', 'NONE: it can reach all your files and the network'], memory];
  const hosts = allowedHosts.map((host) =>
    isLocalhost(host) && !allowLocalhost ? `${host} (refused without --allow-localhost)` : host,
  );
  return [
    ['Network', [...hosts, ...(allowLocalhost ? ['localhost'] : [])].join(', ') || 'none'],
    ['Reads', ['its own code', ...readPaths.map(visibleArgument)].join(', ')],
    ['Writes', ['a private home', ...writePaths.map(visibleArgument)].join(', ')],
    memory,
  ];
}
