import { pathsGivenTo } from '../reach';
import { quoted, type Rule } from '../rule';

const everything = /^(?:\/\*{0,2}|[a-z]:|\/mnt\/[a-z]|(?:[a-z]:)?\/(?:home|Users))$/i;
const keys = /^~\/(?:\.ssh|\.gnupg|\.password-store|\.mcp-latch|Library\/Keychains)$/i;
const signIns =
  /^(?:~\/(?:\.aws|\.azure|\.kube|\.docker|\.claude|\.codex|\.config(?:\/gcloud|\/gh)?|Library|AppData(?:\/Roaming)?)|\/etc)$/i;
const privateKey = /^~\/\.ssh\/id_\w+$/;

export const broadFileAccess: Rule = {
  id: 'broad-file-access',
  title: 'Is given far more files than a project',
  remedy: 'Give the server only the folders that it works in, read-only where that is enough.',
  checkServer(server, report) {
    for (const { word, location, mount } of pathsGivenTo(server)) {
      const given = `${mount ? 'Mounts' : 'Gives the server'}${mount === 'read-only' ? ', read-only,' : ''}`;
      if (everything.test(location))
        report('high', word, `${given} the whole of ${quoted(location)}, with every credential on it.`);
      else if (location === '~')
        report('high', word, `${given} the whole home folder, with its SSH keys, tokens and browser data.`);
      else if (keys.test(location))
        report('high', word, `${given} ${quoted(location)}, which holds private keys or approvals.`);
      else if (signIns.test(location)) report('medium', word, `${given} ${quoted(location)}, which holds credentials.`);
      else if (privateKey.test(location)) report('medium', word, `${given} the private key ${quoted(location)}.`);
    }
  },
};
