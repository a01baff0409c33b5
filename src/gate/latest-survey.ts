import type { Survey, SurveyRequest, Surveyor } from '../approval/survey';
import { canonicalJson } from '../base/json';

/** Gives the files as they are at each call, and looks anew only if one of them, or the request, has changed. */
export function latestSurvey(surveyor: () => Surveyor, request: () => SurveyRequest): () => Survey {
  let latest: { readonly by: Surveyor; readonly key: string; readonly survey: Survey } | undefined;
  return () => {
    const [by, asked] = [surveyor(), request()];
    const key = canonicalJson(asked);
    if (latest?.by !== by || latest.key !== key || !latest.survey.isCurrent())
      latest = { by, key, survey: by.survey(asked) };
    return latest.survey;
  };
}
