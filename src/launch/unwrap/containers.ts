import type { Word } from './model';
import { readOptions, setOf, type Option } from './options';

/** A `docker run`, or the same with podman or nerdctl. */
export interface Container {
  readonly options: readonly Option[];
  /** Absent for `exec`, which enters a container that already runs. */
  readonly image?: Word;
  readonly command: readonly Word[];
}

export const containerEngines = setOf('docker podman nerdctl finch');

const engineOptions = setOf('-H --host -c --context --config -l --log-level --connection --url');
// Most options of `run` take a value, so it is the others that are listed.
const switches = setOf(`-i -t -d -P -q --rm --init --interactive --tty --detach --privileged --read-only --publish-all
  --quiet --no-healthcheck --oom-kill-disable --sig-proxy --disable-content-trust --replace --env-host --use-api-socket`);
const runOptions = { has: (flag: string) => !switches.has(flag) };

export function readContainer(words: readonly Word[]): Container | undefined {
  let rest = readOptions(words, engineOptions).operands;
  if (rest[0]?.text === 'container') rest = rest.slice(1);
  const action = rest[0]?.text;
  if (action !== 'run' && action !== 'exec') return undefined;
  const { options, operands } = readOptions(rest, runOptions);
  const entrypoint = options.filter(({ flag }) => flag === '--entrypoint').map(({ value }) => value);
  return { options, image: action === 'run' ? operands[0] : undefined, command: [...entrypoint, ...operands.slice(1)] };
}
