import { Option } from '@commander-js/extra-typings';
import type { ZodMiniType } from 'zod/mini';
import { codeSettings, flags, listSettings, serverSettings } from '../approval/protection';
import type { SettingsChange } from '../protection/settings';
import { collect } from './command';

type Settings = Readonly<Record<string, ZodMiniType>>;

function optionFor(schema: ZodMiniType): Option {
  const { usage = '', help = '' } = flags.get(schema) ?? {};
  const usual = schema.parse(undefined);
  if (typeof usual === 'number') return new Option(usage, `${help} (default: ${usual})`).argParser(Number);
  return Array.isArray(usual) ? new Option(usage, help).argParser(collect) : new Option(usage, help);
}

/** The options of `protect` that change a setting. */
export const settingFlags: Option[] = [
  ...[...flags.keys()].map(optionFor),
  new Option('--remove <item>', 'take back a host or a path').argParser(collect),
  new Option('--limits-only', 'limits and tool pins with no sandbox, where none can be had'),
].flatMap((option) => (option.isBoolean() ? [option, new Option(`--no-${option.name()}`).hideHelp()] : option));

export function changeIn(values: Record<string, unknown>): SettingsChange {
  const given = (settings: Settings): object =>
    Object.fromEntries(
      Object.entries(settings).map(([name, schema]) => [name, values[optionFor(schema).attributeName()]]),
    );
  return {
    ...given(serverSettings),
    mode: values.limitsOnly === undefined ? undefined : values.limitsOnly ? 'limits' : 'confine',
    add: given(listSettings),
    remove: values.remove as string[] | undefined,
    code: given(codeSettings),
  };
}
