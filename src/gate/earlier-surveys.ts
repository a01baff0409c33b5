import type { Survey } from '../approval/survey';
import type { Document } from '../discovery/document';

const keptMs = 60_000;
const maxKept = 16;

/** VS Code takes some seconds to load an edited config. Until then it starts the entries as they were. */
export class EarlierSurveys {
  private latest: Survey | undefined;
  private replaced: { readonly survey: Survey; readonly time: number }[] = [];

  note(survey: Survey): void {
    const { latest } = this;
    this.latest = survey;
    if (!latest || latest === survey) return;
    const current = new Set<Document>(survey.discovery.files.map(({ document }) => document));
    const isEdited = latest.discovery.declarations.some(
      ({ file, document }) => !current.has(document) && survey.discovery.searched.includes(file),
    );
    if (isEdited) this.replaced = [{ survey: latest, time: Date.now() }, ...this.replaced].slice(0, maxKept);
  }

  /** Newest first. */
  recent(): Survey[] {
    this.replaced = this.replaced.filter(({ time }) => Date.now() - time < keptMs);
    return this.replaced.map(({ survey }) => survey);
  }
}
