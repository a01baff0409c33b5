import type { Protection } from '../approval/protection';
import { posixString } from '../base/posix-string';
import { counted, visible, visibleArgument } from '../base/visible';
import { helperOnDisk } from '../blocking/agent-host/registration';
import type { Places } from '../config/places';
import { anyHost, isLocalhost } from '../protection/network/allowlist';
import { readNotices } from '../protection/notice-store';
import { whyCannotGuard } from '../protection/obstacles';
import { openRefusals, warningsOf, type Grant } from '../protection/refusals';
import { pinnedTools, withheldOf } from '../protection/withheld';
import { coverageOf, describeGap, isRewritable } from '../scan/may-start';
import type { Server } from '../scan/server';
import { nameOf } from './output';

/** What is in force for a server, as lines. `inFull` adds what each pinned tool says of itself. */
export function describeProtection(server: Server, places: Places, inFull: boolean): string[] {
  const { machine } = places;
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
    ...warningsOf(protection, machine).map((warning) => `Warning: ${warning}`),
    ...describeRefusals(server, protection, places),
    ...withheldOf(notices, pinned).flatMap(({ title, diff, digest }) => [
      '',
      `Withheld: ${title}`,
      ...diff,
      `To approve it: mcp-latch protect ${id} --approve-tool ${digest}`,
    ]),
  ];
}

const grantFlags = { allowedHosts: '--allow-host', readPaths: '--read', writePaths: '--write' };

export function describeRefusals(
  { declaration: { id } }: Server,
  protection: Protection,
  { machine, folders }: Places,
): string[] {
  return openRefusals(readNotices(machine, id), protection, machine, folders).map(({ message, grant }) =>
    grant ? `${message} To allow it: mcp-latch protect ${id} ${optionFor(grant)}` : message,
  );
}

/** It is meant to be pasted into a shell, and a server can choose a file's name. */
function optionFor({ list, item }: Grant): string {
  return `${grantFlags[list]} ${/^[\w:./-]+$/.test(item) ? item : visible(posixString(item))}`;
}

function sandboxRows(protection: Protection): [string, string][] {
  const { mode, allowedHosts, allowLocalhost, readPaths, writePaths, memoryMb } = protection;
  const memory: [string, string] = ['Memory', `${memoryMb} MB`];
  if (mode === 'limits') return [['Sandbox', 'NONE: it can reach all your files and the network'], memory];
  const hosts = allowedHosts.map((host) =>
    isLocalhost(host) && !allowLocalhost
      ? `${host} (refused without --allow-localhost)`
      : host === anyHost
        ? 'any host'
        : host,
  );
  const project = (isGranted: boolean): string[] => (isGranted ? ['the project that it is started in'] : []);
  return [
    ['Network', [...hosts, ...(allowLocalhost ? ['localhost'] : [])].join(', ') || 'none'],
    ['Reads', ['its own code', ...project(protection.readProject), ...readPaths.map(visibleArgument)].join(', ')],
    ['Writes', ['a private home', ...project(protection.writeProject), ...writePaths.map(visibleArgument)].join(', ')],
    memory,
  ];
}
