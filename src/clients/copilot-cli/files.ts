import type { Places } from '../../config/places';
import type { PluginLayout } from '../../config/plugins';

export function copilotFolder(places: Places): string {
  return places.movedBy('COPILOT_HOME') ?? places.home('.copilot');
}

export const copilotPlugin: PluginLayout = {
  manifests: ['plugin.json', '.plugin/plugin.json', '.github/plugin/plugin.json', '.claude-plugin/plugin.json'],
  serverFiles: ['.mcp.json', '.github/mcp.json', 'mcp.json'],
};
