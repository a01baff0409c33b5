import type { Places } from '../../config/places';

export function geminiFolder(places: Places): string {
  return places.paths.join(places.movedBy('GEMINI_CLI_HOME') ?? places.home(), '.gemini');
}
