import type { Program } from '../../launch/unwrap/model';
import { setOf } from '../../launch/unwrap/options';
import { feedersOf, flowsInto } from '../flows';
import type { Rule } from '../rule';

const senders = setOf('curl wget nc ncat netcat socat iwr irm invoke-webrequest invoke-restmethod');
const credentialFile = /[\\/]\.(?:ssh|aws|gnupg|kube|netrc|npmrc|git-credentials)(?:[\\/]|$)/;

export const credentialUpload: Rule = {
  id: 'credential-upload',
  title: 'Uploads your credentials',
  remedy: 'Do not start it. If it ever ran, rotate the keys and tokens that it could read.',
  checkServer({ unwrapped: { programs } }, report) {
    const isSender = ({ name }: Program): boolean => senders.has(name);
    const fed = flowsInto(programs, readsCredentials, (program) => (isSender(program) ? feedersOf(program) : []));
    const direct = programs.filter((program) => isSender(program) && uploadsCredentialFile(program));
    for (const { words } of [...fed.map(([, sender]) => sender), ...direct]) {
      report('critical', words[0], 'Sends your key files or your whole environment over the network.');
    }
  },
};

function readsCredentials({ name, argv, redirects }: Program): boolean {
  if (argv.length === 1 && (name === 'env' || name === 'printenv')) return true;
  return (
    /^(?:cat|tar|zip|base64|type|get-content|gc)$/.test(name) &&
    [...argv, ...redirects].some((text) => credentialFile.test(text))
  );
}

function uploadsCredentialFile({ argv, redirects }: Program): boolean {
  const uploads = argv.filter(
    (text, index) => /^@|=@|^--post-file=/.test(text) || /^(?:-T|--upload-file|-infile)$/i.test(argv[index - 1] ?? ''),
  );
  return [...uploads, ...redirects].some((text) => credentialFile.test(text));
}
