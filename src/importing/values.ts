import { basename } from 'node:path';
import { digest } from '../base/digest';
import { UserError } from '../base/errors';
import type { JsonObject } from '../base/json';
import { clientWithId } from '../clients';
import { vscodeClient } from '../clients/vscode';
import type { Declaration } from '../config/model';
import { interpolate, referencesIn, type Reference } from '../config/variables';
import type { Doubt } from '../launch/harmless/doubts';
import { masked } from '../launch/secrets';
import { findSecrets } from '../launch/secrets/find';

/** One of VS Code's `mcp.json` files. */
export interface Destination {
  readonly file: string;
  /** Absent for the user's own file. */
  readonly folder?: string;
}

const maxShownLength = 120;

/** A value that may be a secret. Unless the user has it copied, VS Code asks for it at the first start. */
export interface Question {
  /** It changes with the entry, so that an answer never applies to another value. */
  readonly id: string;
  /** Says which value is meant, and holds none of it. */
  readonly what: string;
  /** False for what is recognised as a secret. */
  readonly mayCopy: boolean;
  readonly isCopied: boolean;
}

/** Converts the strings of one entry. */
export class Values {
  readonly inputs: JsonObject[] = [];
  readonly questions: Question[] = [];
  readonly notes = new Set<string>();
  /** The project that the entry came from, where the target is not that project's. */
  readonly homeFolder: string | undefined;
  private readonly expanded: ReadonlySet<Reference['syntax']>;
  private readonly inputByValue = new Map<string, string>();

  constructor(
    private readonly declaration: Declaration,
    private readonly target: Destination,
    private readonly inputIds: Set<string>,
    private readonly copied: ReadonlySet<string>,
  ) {
    const others = declaration.clients.filter((client) => client !== vscodeClient.id);
    this.expanded = new Set(others.flatMap((client) => clientWithId(client)?.variables ?? ['braced', 'env']));
    this.homeFolder = declaration.folder === target.folder ? undefined : declaration.folder;
  }

  /** `label` names the text as its user would, such as "argument 3". */
  convert(text: string, label: string, doubts: readonly Doubt[]): string {
    // A fallback goes with its reference.
    const references = referencesIn(text).filter(({ syntax }) => this.expanded.has(syntax));
    const literal = doubts.filter((doubt) => !references.some((reference) => holds(reference, doubt)));
    const rewritten = (start: number, end?: number): string =>
      interpolate(text.slice(start, end), (reference) =>
        this.rewrite(
          reference,
          doubts.some((doubt) => holds({ start: start + reference.start, end: start + reference.end }, doubt)),
        ),
      );
    let [result, from] = ['', 0];
    for (const doubt of literal) {
      const what = describe(text, label, doubt, doubts);
      const id = `${this.declaration.id} ${digest(this.declaration.entry)} ${this.questions.length}`;
      const value = text.slice(doubt.start, doubt.end);
      const mayCopy = !findSecrets(text, doubt.name).some(
        (secret) => secret.certain && secret.start < doubt.end && doubt.start < secret.end,
      );
      const isCopied = mayCopy && this.copied.has(id);
      this.questions.push({ id, what, mayCopy, isCopied });
      if (isCopied) continue;
      const description = `Paste ${what}, from "${this.declaration.name}" in ${basename(this.declaration.file)}`;
      result += rewritten(from, doubt.start) + this.input(doubt.name ?? label, value, { description, password: true });
      from = doubt.end;
    }
    return result + rewritten(from);
  }

  private rewrite({ syntax, name, argument }: Reference, isDoubtful: boolean): string | undefined {
    if (syntax === 'command' || syntax === 'input' || syntax === 'config')
      throw new UserError(`VS Code would give \${${syntax}:…} a meaning that it does not have now.`);
    if (!this.expanded.has(syntax)) {
      if (syntax === 'env' || syntax === 'editor') this.notes.add('VS Code expands a variable that was plain text.');
      return undefined;
    }
    if (/^workspace(Folder|Root)$|_PROJECT_DIR$/.test(name) && (syntax === 'editor' || syntax === 'plugin'))
      return this.homeFolder ?? '${workspaceFolder}';
    if (syntax === 'editor' || syntax === 'env') return undefined;
    if (syntax === 'plugin' || syntax === 'file' || syntax === 'template')
      throw new UserError(`VS Code has no counterpart of the variable "${name}".`);
    // Only Windows expands %NAME%, and two hex digits are an escape in a URL.
    const isOnWindows = /^[a-z]:|^\\\\/i.test(this.declaration.file);
    if (syntax === 'percent' && (!isOnWindows || /^[\dA-F]{2}$/i.test(name))) return undefined;
    if (!argument) return `\${env:${name}}`;
    this.notes.add(`VS Code has no fallback for a variable, so it asks for ${name} at the first start.`);
    const description = `The value of ${name} for "${this.declaration.name}"`;
    return this.input(name, `${name}:-${argument}`, {
      description,
      ...(isDoubtful ? { password: true } : { default: argument }),
    });
  }

  /** The same value is asked for once. */
  private input(label: string, value: string, options: JsonObject): string {
    let id = this.inputByValue.get(value);
    if (id === undefined) {
      const stem = `${this.declaration.name}-${label}`.toLowerCase().replace(/[^a-z0-9]+/g, '-');
      id = stem;
      for (let number = 2; this.inputIds.has(id); number++) id = `${stem}-${number}`;
      this.inputIds.add(id);
      this.inputByValue.set(value, id);
      this.inputs.push({ type: 'promptString', id, ...options });
    }
    return `\${input:${id}}`;
  }
}

function holds(outer: Doubt, inner: Doubt): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

function describe(text: string, label: string, doubt: Doubt, all: readonly Doubt[]): string {
  if (doubt.end - doubt.start === text.length) return `the value of ${label}`;
  const part = all.length > 1 ? `hidden part ${all.indexOf(doubt) + 1}` : 'the hidden part';
  // VS Code would fill in a reference in the prompt.
  return `${part} of ${label} (${masked(text, all).replaceAll('${', '{').slice(0, maxShownLength)})`;
}
