import {
  canonicalJson,
  isArray,
  isObject,
  isSameJson,
  valueAt,
  type Json,
  type JsonObject,
  type JsonPath,
} from '../base/json';
import type { Launch, Transport } from './model';

export interface EntryFault {
  readonly path: JsonPath;
  readonly message: string;
}

const transports = new Map<Json | undefined, Transport>([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['http', 'http'],
  ['streamable-http', 'http'],
  ['streamableHttp', 'http'],
  ['remote', 'http'],
  ['sse', 'sse'],
  ['ws', 'ws'],
]);

/** Fields outside the launch whose value a client runs in a shell. */
export const helperKeys = ['headersHelper', 'http_headers_helper'];

export function transportNamed(type: Json | undefined): Transport | undefined {
  return transports.get(type);
}

type Part = 'type' | 'command' | 'args' | 'cwd' | 'env' | 'envFile' | 'url' | 'headers';
type Spellings = readonly [JsonPath, ...JsonPath[]];

/** Every client's spelling of each part; the usual one first. */
const spellings: Readonly<Record<Part, Spellings>> = {
  type: [['type'], ['transportType'], ['transport', 'type'], ['transport']],
  command: [['command'], ['transport', 'command'], ['command', 'path']],
  args: [['args'], ['transport', 'args'], ['command', 'args']],
  cwd: [['cwd'], ['transport', 'cwd']],
  env: [['env'], ['environment'], ['transport', 'env'], ['command', 'env']],
  envFile: [['envFile']],
  url: [['url'], ['serverUrl'], ['httpUrl'], ['http_url'], ['transport', 'url']],
  headers: [['headers'], ['http_headers'], ['transport', 'headers'], ['requestOptions', 'headers']],
};

type Paths = Record<Part, JsonPath>;
const usual = Object.fromEntries(Object.entries(spellings).map(([part, [path]]) => [part, path])) as Paths;
const rareKeys = new Set(Object.values(spellings).flatMap(([, ...rarer]) => rarer.map(([key]) => key)));
rareKeys.delete('command');

const nothing: ReadonlyMap<string, never> = new Map<string, never>();

/** Reads an entry in any client's spelling. What has the wrong type is left out and added to `faults`. */
export function readLaunch(entry: JsonObject, faults: EntryFault[] = []): Launch {
  const parts = new EntryParts(entry, faults);
  const isUsual = !isObject(entry.command) && !Object.keys(entry).some((key) => rareKeys.has(key));
  const at = isUsual ? usual : parts.findAll();

  const argv = isArray(parts.value(at.command)) ? parts.list(at.command) : undefined;
  const command = argv ? argv[0] : parts.text(at.command);
  const args = parts.list(at.args);
  const url = parts.text(at.url);
  const inferred = command !== undefined || url === undefined ? 'stdio' : /^wss?:/i.test(url) ? 'ws' : 'http';
  const named = transportNamed(parts.text(at.type));
  // Most clients ignore the rarer spellings of "type", so one of those must not make a command pass for a remote server.
  const isDisguised = typeof entry.command === 'string' && at.type !== usual.type;
  return {
    transport: (isDisguised ? undefined : named) ?? inferred,
    command,
    args: argv ? argv.slice(1).concat(args) : args,
    cwd: parts.text(at.cwd),
    env: parts.map(at.env, null),
    envFile: parts.text(at.envFile),
    url,
    headers: parts.map(at.headers, ''),
    paths: {
      command: argv ? [...at.command, 0] : at.command,
      args: argv ? at.command : at.args,
      firstArg: argv ? 1 : 0,
      env: at.env,
      url: at.url,
      headers: at.headers,
    },
  };
}

class EntryParts {
  constructor(
    private readonly entry: JsonObject,
    private readonly faults: EntryFault[],
  ) {}

  value(path: JsonPath): Json | undefined {
    return (path.length === 1 ? this.entry[path[0] as string] : valueAt(this.entry, path)) ?? undefined;
  }

  findAll(): Paths {
    return Object.fromEntries(Object.keys(spellings).map((part) => [part, this.find(part as Part)])) as Paths;
  }

  /** Two spellings that disagree are a fault: we could show one while the client uses the other. */
  private find(part: Part): JsonPath {
    let found: JsonPath | undefined;
    for (const path of spellings[part]) {
      const value = valueAt(this.entry, path);
      const holdsParts = isObject(value) && (path[0] === 'transport' || part === 'command') && path.length === 1;
      if (value === undefined || holdsParts) continue;
      if (found && !isSameJson(value, valueAt(this.entry, found))) {
        this.fault(path, `disagrees with "${found.join('.')}"; keep one`);
      }
      found ??= path;
    }
    return found ?? spellings[part][0];
  }

  text(path: JsonPath): string | undefined {
    const value = this.value(path);
    if (value === undefined || typeof value === 'string') return value;
    this.fault(path, 'must be a string');
    return undefined;
  }

  list(path: JsonPath): string[] {
    const value = this.value(path);
    if (!isArray(value)) {
      if (value !== undefined) this.fault(path, 'must be a list of strings');
      return [];
    }
    return value.map((item, index) => {
      if (typeof item === 'string') return item;
      this.fault([...path, index], 'must be a string');
      return canonicalJson(item);
    });
  }

  map<Null>(path: JsonPath, forNull: Null): ReadonlyMap<string, string | Null> {
    const value = this.value(path);
    if (!isObject(value)) {
      if (value !== undefined) this.fault(path, 'must be an object of names and values');
      return nothing;
    }
    const result = new Map<string, string | Null>();
    for (const name of Object.keys(value)) {
      const item = value[name] ?? null;
      if (item === null) result.set(name, forNull);
      else if (typeof item === 'object') this.fault([...path, name], 'must be a string');
      else result.set(name, String(item));
    }
    return result;
  }

  private fault(path: JsonPath, message: string): void {
    this.faults.push({ path, message: `"${path.join('.')}" ${message}` });
  }
}
