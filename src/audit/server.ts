import { isArray, valueAt, type Json, type JsonPath } from '../base/json';
import { clientsOf } from '../clients';
import type { Client } from '../clients/client';
import { helperKeys } from '../config/launch';
import type { Declaration, Discovery, Launch } from '../config/model';
import { referencesIn, type Reference } from '../config/variables';
import { packagesOf, type Package } from '../launch/packages';
import { remotesOf, type Remote } from '../launch/remotes';
import { findSecrets, type Secret } from '../launch/secrets/find';
import { passwordsAmong } from '../launch/secrets/password-flags';
import { textsIn, type Text } from '../launch/texts';
import { unwrap, Unwrapped } from '../launch/unwrap';
import type { Program, Variable, Word } from '../launch/unwrap/model';
import type { Target } from './finding';

export interface FoundSecret {
  readonly secret: Secret;
  readonly value: string;
  readonly within: Text & Target;
}

export interface FoundReference {
  readonly reference: Reference;
  readonly within: Text;
  readonly target: Required<Pick<Target, 'path' | 'text'>>;
}

/** The release that runs on this machine, whatever the registry has now. */
export interface LockedPackage {
  readonly name: string;
  readonly version: string;
  readonly inEveryClient: boolean;
}

/** One declaration, with the work that several rules share done once. */
export class AuditedServer {
  readonly launch: Launch;
  readonly isFromWorkspace: boolean;
  readonly unwrapped: Unwrapped;
  readonly helpers: readonly Word[];
  /** From `env`, and from every layer of the command. */
  readonly variables: readonly Variable[];
  readonly packages: readonly Package[];
  readonly remotes: readonly Remote[];
  readonly texts: readonly Text[];
  readonly secrets: FoundSecret[] = [];
  readonly references: FoundReference[] = [];

  constructor(
    readonly declaration: Declaration,
    readonly discovery: Discovery,
    readonly locked?: LockedPackage,
  ) {
    const { launch, entry } = declaration;
    this.launch = launch;
    this.isFromWorkspace = declaration.scope === 'workspace';
    this.helpers = helperKeys.flatMap((key) =>
      typeof entry[key] === 'string' ? { text: entry[key], path: [key] } : [],
    );
    this.unwrapped = this.helpers.length > 0 ? new Unwrapped(launch, this.helpers) : unwrap(launch);
    const variables = (this.variables = this.unwrapped.variables.slice());
    launch.env.forEach((value, name) => {
      if (value !== null) variables.push({ name, value, path: launch.paths.env.concat(name) });
    });
    this.packages = packagesOf(this.unwrapped.runs);
    this.remotes = remotesOf(declaration, this.unwrapped);

    this.texts = textsIn(entry);
    for (const text of this.texts) {
      if (!text.isKey) this.readReferences(text);
      this.readSecrets(text);
    }
    for (const program of this.unwrapped.programs) this.readPasswordFlags(program);
    for (const { name, value, path } of this.unwrapped.variables)
      if (value.includes(' ')) this.addPassword(value, path, name);
    for (const input of declaration.inputs) {
      for (const text of textsIn(input, this.pathOfInput(input))) this.readSecrets({ ...text, isFromTop: true });
    }
  }

  get clients(): Client[] {
    return clientsOf(this.declaration);
  }

  /** Where the file keeps its `inputs`, from the top. */
  get inputsPath(): JsonPath {
    return [...this.declaration.path.slice(0, -2), 'inputs'];
  }

  pathOfInput(input: Json): JsonPath {
    const all = valueAt(this.declaration.document.value, this.inputsPath);
    return [...this.inputsPath, isArray(all) ? all.indexOf(input) : 0];
  }

  private readReferences(within: Text): void {
    for (const reference of referencesIn(within.text)) {
      const target = { path: within.path, text: within.text.slice(reference.start, reference.end) };
      this.references.push({ reference, within, target });
    }
  }

  private readPasswordFlags({ argv, words }: Program): void {
    passwordsAmong(argv).forEach((offset, index) => {
      const { text, path } = words[index] ?? words[0];
      this.addPassword(text.slice(offset), path);
    });
  }

  /** For one that only the command's structure shows. */
  private addPassword(value: string, path: JsonPath, name?: string): void {
    const [secret] = findSecrets(value, name ?? 'password');
    if (!secret?.certain || secret.end - secret.start !== value.length) return;
    const within = this.texts.find((text) => !text.isKey && text.path.join() === path.join());
    const start = within?.text.lastIndexOf(value) ?? -1;
    const end = start + value.length;
    const isKnown = this.secrets.some(
      (found) => found.within === within && found.secret.start < end && start < found.secret.end,
    );
    if (within && start >= 0 && !isKnown) this.secrets.push({ secret: { ...secret, start, end, name }, value, within });
  }

  private readSecrets(within: FoundSecret['within']): void {
    for (const secret of findSecrets(within.text, within.key))
      this.secrets.push({ secret, value: within.text.slice(secret.start, secret.end), within });
  }
}
