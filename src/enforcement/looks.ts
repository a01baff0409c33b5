import type { Assessment, Survey, Surveyor } from '../approval/survey';
import { canonicalJson } from '../base/json';
import { listedClients } from '../discovery/clients';
import type { Workspace } from '../discovery/model';

export interface Look {
  readonly survey: Survey;
  /** By id. */
  readonly servers: ReadonlyMap<string, Assessment>;
}

/** Surveys each workspace once, however many lists and questions turn to it. */
export class Looks {
  private readonly looks = new Map<string, Look>();

  constructor(readonly surveyor: Surveyor) {}

  at(workspace: Workspace): Look {
    const key = canonicalJson(workspace);
    const look = this.looks.get(key) ?? this.take(workspace);
    this.looks.set(key, look);
    return look;
  }

  private take(workspace: Workspace): Look {
    const survey = this.surveyor.survey({ workspace, readBy: listedClients });
    return { survey, servers: new Map(survey.assessAll().map((server) => [server.declaration.id, server])) };
  }
}
