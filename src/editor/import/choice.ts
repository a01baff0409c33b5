import { dirname, join } from 'node:path';
import { digest } from '../../base/digest';
import { UserError } from '../../base/errors';
import { canonicalPath } from '../../base/files';
import { counted, visible } from '../../base/visible';
import { clientLabels } from '../../clients';
import { ImportPlan, isImportable } from '../../importing/plan';
import type { Destination } from '../../importing/values';
import { redactText, shown } from '../../launch/secrets';
import type { Latch } from '../latch';
import type { Route } from '../panel/messages';
import type { Presenter } from '../panel/presenter';
import type { ImportPage } from '../panel/views';

/** What the user has picked on the import page. */
export class ImportChoice {
  private readonly targets: readonly Destination[];
  private readonly target: Destination;
  private readonly chosen: ReadonlySet<string>;
  private readonly plan: ImportPlan;

  constructor(
    private readonly latch: Latch,
    private readonly presenter: Presenter,
    route: Extract<Route, { page: 'import' }>,
  ) {
    const { places, discovery } = presenter.snapshot;
    // <profile>/globalStorage/<extension>
    const profile = canonicalPath(dirname(dirname(latch.context.globalStorageUri.fsPath)));
    const user = { file: join(profile, 'mcp.json') };
    this.targets = [user, ...places.folders.map((folder) => ({ file: join(folder, '.vscode', 'mcp.json'), folder }))];
    this.target = this.targets.find(({ file }) => file === route.target) ?? user;
    this.chosen = new Set(route.chosen);
    const declarations = presenter.groups.flatMap(
      (group) => group.map(({ declaration }) => declaration).find(isImportable) ?? [],
    );
    this.plan = new ImportPlan(this.target, declarations, this.chosen, discovery, new Set(route.copied));
  }

  page(): ImportPage {
    const { presenter, plan } = this;
    return {
      kind: 'import',
      target: this.target.file,
      targets: this.targets.map(({ file, folder }) => ({
        file,
        label: folder === undefined ? 'User config' : `Workspace: ${presenter.labelOf(file)}`,
      })),
      candidates: plan.candidates.map(({ declaration: { id, name, clients, file }, obstacle }) => ({
        id,
        name: visible(name),
        origin: `${clientLabels(clients)} · ${presenter.labelOf(file)}`,
        chosen: obstacle === undefined && this.chosen.has(id),
        obstacle: obstacle && visible(obstacle),
      })),
      preview: plan.conversions.length > 0 ? this.preview() : undefined,
    };
  }

  /** `version` is that of the preview which was on screen. */
  apply(version: string): void {
    if (version !== this.version()) throw new UserError('Nothing was imported: a server changed since the preview.');
    this.plan.write();
    this.latch.log(`Imported ${counted(this.plan.conversions.length, 'server')} into ${this.target.file}.`);
  }

  private preview(): ImportPage['preview'] {
    const { additions, conversions } = this.plan;
    // It holds no doubtful value but those that the user asked to have copied.
    const lines = JSON.stringify(additions, null, 2).split('\n');
    return {
      version: this.version(),
      text: lines.map((line) => line.replace(/\S.*/s, visible)).join('\n'),
      questions: conversions.flatMap(({ name, questions }) =>
        questions.map((question) => ({ ...question, what: visible(`${question.what} in "${redactText(name)}"`) })),
      ),
      notes: conversions.flatMap(({ name, notes }) => notes.map((note) => `${visible(name)}: ${shown(note)}`)),
    };
  }

  private version(): string {
    return digest([this.target.file, this.plan.additions]);
  }
}
