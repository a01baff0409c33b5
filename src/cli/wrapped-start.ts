import { UserError } from '../base/errors';
import { allFit, fits, unknown } from '../blocking/gate/pattern';
import type { Declaration } from '../config/model';
import type { Places } from '../config/places';
import { interpolate } from '../config/variables';
import { expandHome } from '../config/workspace';
import { headerVariable } from '../config/wrapper';
import { sharedDialect } from '../launch/dialect';
import { clientEnvironment } from '../protection/launcher-scripts';
import { observedStart } from '../protection/resolve';
import type { LocalStart, RemoteStart } from '../protection/server';
import { nameOf } from './output';

/** What a client handed to the launcher. An id is no pass: all of it has to be what the approved entry resolves to. */
export function wrappedStart(
  declaration: Declaration,
  places: Places,
  argv: readonly string[],
): LocalStart | RemoteStart {
  const { launch } = declaration;
  const env = clientEnvironment(places.machine.env);
  const { syntaxes } = sharedDialect(declaration);
  const patternOf = (text: string): string =>
    interpolate(text, ({ syntax }) => (syntaxes.includes(syntax) ? unknown : undefined));
  const mismatch = new UserError(
    `${nameOf(declaration)} was not started: this is not the launch that its config declares.`,
  );
  /** Only a reference gives the client a say in a value. */
  const valueOf = (written: string, given: string | undefined): string | undefined => {
    if (patternOf(written) === written) return written;
    if (given !== undefined && !fits(given, patternOf(written))) throw mismatch;
    return given;
  };

  const written = launch.transport === 'stdio' ? [launch.command ?? '', ...launch.args] : [launch.url ?? ''];
  const expanded = written.map((text, index) =>
    argv[index]?.startsWith('~') ? text : expandHome(text, places.machine.home),
  );
  if (!allFit(argv, expanded.map(patternOf))) throw mismatch;

  if (launch.transport !== 'stdio') {
    const headers = [...launch.headers].map(([name, value], index) => {
      const given = env[`${headerVariable}${index + 1}`]?.slice(`${name}: `.length);
      return [name, valueOf(value, given) ?? ''] as const;
    });
    return { url: argv[0] ?? '', headers: Object.fromEntries(headers) };
  }
  const start = observedStart(declaration, places, argv, process.cwd(), env);
  const declared = [...launch.env].map(
    ([name, value]) => [name, value === null ? undefined : valueOf(value, env[name])] as const,
  );
  return { ...start, declared: { ...start.declared, ...Object.fromEntries(declared) } };
}
