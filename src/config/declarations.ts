import { hash } from 'node:crypto';
import { kept } from '../base/collections';
import { isObject, valueAt, type Json, type JsonObject, type JsonPath } from '../base/json';
import type { Machine } from '../base/machine';
import type { Document, Flaw } from './document';
import { inputFinder } from './inputs';
import { readLaunch, type EntryFault } from './launch';
import type { ClientId, Declaration, Problem, Subject } from './model';
import { membersOfMap } from './sections';
import type { Member, Section, Source } from './source';
import { unwrapEntry } from './wrapper';

/** One client's way of reading a file. */
export interface Reading {
  readonly client?: ClientId;
  readonly source: Source;
}

/** The entries at one place in a file, as the first client that reads them there sees them. */
interface Group {
  readonly section: Section;
  readonly members: readonly Member[];
  readonly clients: ClientId[];
}

/** An entry with an empty URL and no more than these is a plugin's placeholder, which starts and contacts nothing. */
const placeholderKeys = ['type', 'url', 'headers', 'oauth', 'description'];

export function idOf({ file, section, name, project }: Subject): string {
  return hash('sha256', JSON.stringify([file, section, name, project ?? null])).slice(0, 16);
}

/** Turns one parsed file into declarations: one for each entry, however many clients read it. */
export class FileDeclarations {
  readonly declarations: Declaration[] = [];
  readonly alterations: Declaration[] = [];
  readonly problems: Problem[] = [];
  private readonly groups: Group[] = [];
  private readonly sectionPaths: JsonPath[] = [];
  private readonly flaws = new Map<string, Flaw>();
  private readonly fault: string | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly source: Source,
    private readonly document: Document,
    readings: readonly Reading[],
  ) {
    const root = document.value ?? {};
    if (isObject(root)) this.collect(root, readings);
    else this.flawAt([], 'the top level must be an object');

    // After the first syntax error, the parser's other complaints are only its echo.
    const flaws = [...document.flaws.filter((flaw) => this.matters(flaw)), ...this.flaws.values()];
    const syntaxError = flaws.find(({ path }) => !path);
    for (const { offset, message } of syntaxError ? [syntaxError] : flaws) this.report(offset, message);
    this.fault = this.problems[0] && `line ${this.problems[0].line}: ${this.problems[0].message}`;

    for (const group of this.groups) {
      const findInputs = inputFinder(inputsPaths(group.section).flatMap((path) => valueAt(root, path) ?? []));
      for (const member of group.members)
        (member.alters ? this.alterations : this.declarations).push(this.declare(member, group, findInputs));
    }
  }

  private collect(root: JsonObject, readings: readonly Reading[]): void {
    const places = new Map<string, { section: Section; clients: Set<ClientId> }>();
    for (const { client, source } of readings) {
      for (const section of source.sections?.(root) ?? []) {
        const isEmpty = (valueAt(root, section.path) ?? undefined) === undefined;
        // Also when there is nothing: a duplicate key may be what hid the servers.
        if (!isEmpty || !section.unread) this.sectionPaths.push(section.path);
        if (isEmpty) continue;
        const key = JSON.stringify(section.path);
        const place = kept(places, key, () => ({ section, clients: new Set<ClientId>() }));
        if (place.section.unread && !section.unread) place.section = section;
        if (client !== undefined && !section.unread) place.clients.add(client);
      }
    }
    const namesBySection = new Map<string, Set<string>>();
    for (const { section, clients } of places.values()) {
      const names = kept(namesBySection, labelOf(section), () => new Set<string>());
      this.groups.push({ section, members: this.membersOf(root, section, names), clients: [...clients] });
    }
  }

  private membersOf(root: JsonObject, section: Section, names: Set<string>): Member[] {
    const { path, members, refusal } = section;
    const value = valueAt(root, path) ?? null;
    this.sectionPaths.push(...inputsPaths(section));
    if (refusal !== undefined || (!members && !isObject(value))) {
      this.flawAt(path, refusal ?? `"${path.join('.')}" must be an object of servers by name`);
      return [];
    }
    return (members ?? membersOfMap)(value).filter((member) => {
      if (!names.has(member.name)) return names.add(member.name);
      this.flawAt([...path, ...member.path], `two servers are named "${member.name}"; rename one`);
      return false;
    });
  }

  private declare(member: Member, group: Group, findInputs: (entry: Json) => Json[]): Declaration {
    const { document, source } = this;
    const { file } = source;
    const { name } = member;
    const { project } = group.section;
    const section = labelOf(group.section);
    const id = idOf({ file, section, name, project });
    const path = group.section.path.concat(member.path);

    const faults: EntryFault[] = isObject(member.entry) ? [] : [{ path: [], message: 'must be an object' }];
    const written = isObject(member.entry) ? member.entry : {};
    let launch = readLaunch(written, faults);
    const unwrapped = launch.args[0] === 'run' ? unwrapEntry(this.machine, written) : undefined;
    if (unwrapped) launch = readLaunch(unwrapped.entry, faults);
    const isPlaceholder = written.url === '' && Object.keys(written).every((key) => placeholderKeys.includes(key));
    if (!member.builtIn && !isPlaceholder && !(launch.transport === 'stdio' ? launch.command : launch.url)) {
      faults.push({ path: [], message: `needs a ${launch.transport === 'stdio' ? '"command"' : '"url"'}` });
    }
    const fault = faults[0];
    if (fault && this.fault === undefined) {
      this.report(document.keySpanOf([...path, ...fault.path]).start, `server "${name}": ${fault.message}`, true);
    }

    const entry = unwrapped?.entry ?? written;
    return {
      id,
      file,
      section,
      name,
      project,
      scope: project === undefined ? source.scope : 'local',
      clients: isPlaceholder ? [] : group.clients,
      carrier: source.carrier,
      qualifiedName: group.section.qualify?.(name),
      pluginRoot: source.pluginRoot,
      elsewhere: source.elsewhere,
      folder: project ?? source.folder,
      document,
      path,
      line: document.positionAt(document.keySpanOf(path).start).line,
      entry,
      wrapped: unwrapped?.id === id,
      wrapperId: unwrapped?.id,
      launch,
      inputs: findInputs(entry),
      fault: this.fault ?? fault?.message,
    };
  }

  private matters({ path }: Flaw): boolean {
    return !path || !this.source.isSettings || this.sectionPaths.some((section) => overlap(section, path));
  }

  private flawAt(path: JsonPath, message: string): void {
    if (!this.flaws.has(message))
      this.flaws.set(message, { offset: this.document.keySpanOf(path).start, message, path });
  }

  private report(offset: number, message: string, isOfEntry?: true): void {
    const { line } = this.document.positionAt(offset);
    this.problems.push({ file: this.source.file, line, message, ...(isOfEntry && { isOfEntry }) });
  }
}

function labelOf({ label, path }: Section): string {
  return label ?? path.join('.');
}

function inputsPaths({ path, inputs }: Section): readonly JsonPath[] {
  return inputs ?? [[...path.slice(0, -1), 'inputs']];
}

/** Whether one path leads through the other. */
function overlap(first: JsonPath, second: JsonPath): boolean {
  return first.every((step, index) => index >= second.length || step === second[index]);
}
