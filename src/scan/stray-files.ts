import { editorUserFolders } from '../config/editor-folders';
import type { Places } from '../config/places';
import { unreadFile } from '../config/sections';
import type { Source } from '../config/source';

/** Places where guides tell people to declare servers, and where no client looks. */
export function strayFiles(places: Places): Source[] {
  const files = [
    places.home('.claude/mcp.json'),
    places.home('.claude/mcp.jsonc'),
    places.home('.cursor/mcp.jsonc'),
    places.home('.github/copilot/mcp.jsonc'),
    places.appData('Claude Code/User/globalStorage/mcp.jsonc'),
    places.appData('Cursor/User/globalStorage/mcp.jsonc'),
    ...editorUserFolders(places).map((user) => places.paths.join(user, 'globalStorage/github.copilot/mcp.jsonc')),
  ];
  return [
    ...places.inFolders('.claude/mcp.json', { sections: unreadFile }),
    ...files.map((file): Source => ({ file, scope: 'user', sections: unreadFile })),
  ];
}
