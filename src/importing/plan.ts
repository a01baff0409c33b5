import { UserError } from '../base/errors';
import { entriesAt, isArray, itemsAt, valueAt, type JsonObject } from '../base/json';
import { vscodeClient } from '../clients/vscode';
import type { Declaration, Discovery } from '../config/model';
import { editConfig } from '../edits/config';
import { convert, type Conversion } from './convert';
import type { Destination } from './values';

export interface Importable {
  readonly declaration: Declaration;
  /** Why it cannot be imported. */
  readonly obstacle?: string;
}

export function isImportable({ clients, carrier, elsewhere, fault }: Declaration): boolean {
  const isOfOther = clients.some((client) => client !== vscodeClient.id);
  return isOfOther && carrier === undefined && elsewhere === undefined && fault === undefined;
}

/** What importing the `chosen` ids would add to one file. Making it writes nothing. */
export class ImportPlan {
  readonly candidates: readonly Importable[];
  readonly conversions: Conversion[] = [];

  constructor(
    private readonly target: Destination,
    declarations: readonly Declaration[],
    chosen: ReadonlySet<string>,
    { files }: Discovery,
    copied: ReadonlySet<string> = new Set(),
  ) {
    const existing = files.find(({ file }) => file === target.file)?.document.value;
    const names = new Set(entriesAt(existing, 'servers').map(([name]) => name));
    const ids = itemsAt(existing, 'inputs').map((input) => valueAt(input, ['id']));
    const inputIds = new Set(ids.filter((id) => typeof id === 'string'));
    const chosenNames = new Set<string>();

    this.candidates = declarations.map((declaration) => {
      const { id, name } = declaration;
      if (names.has(name)) return { declaration, obstacle: 'This file already has a server of that name.' };
      if (chosenNames.has(name)) return { declaration, obstacle: 'Another server of that name is chosen.' };
      try {
        const conversion = convert(declaration, target, chosen.has(id) ? inputIds : new Set(), copied);
        if (chosen.has(id)) {
          this.conversions.push(conversion);
          chosenNames.add(name);
        }
        return { declaration };
      } catch (error) {
        if (error instanceof UserError) return { declaration, obstacle: error.message };
        throw error;
      }
    });
  }

  /** The members that the file gains. */
  get additions(): JsonObject {
    const inputs = this.conversions.flatMap((conversion) => conversion.inputs);
    const servers = Object.fromEntries(this.conversions.map(({ name, entry }) => [name, entry]));
    return inputs.length > 0 ? { servers, inputs } : { servers };
  }

  /** Adds the servers, and approves none of them. Throws `UserError`, and then writes nothing. */
  write(): void {
    const { file, folder } = this.target;
    const { inputs } = this.additions;
    editConfig({ file, within: folder === undefined ? undefined : [folder] }, (draft) => {
      for (const { name, entry } of this.conversions) {
        if (draft.get(['servers', name]) !== undefined) throw new UserError(`${file} already has a server "${name}".`);
        draft.set(['servers', name], entry);
      }
      if (isArray(inputs)) draft.insert(['inputs'], inputs);
    });
  }
}
