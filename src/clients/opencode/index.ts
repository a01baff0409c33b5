import { Layers, type Layer } from '../../config/layers';
import type { Places } from '../../config/places';
import type { Client } from '../client';

const names = ['opencode.json', 'opencode.jsonc'];

export const opencode: Client = {
  id: 'opencode',
  label: 'OpenCode',
  variables: ['unprefixed'],
  offSwitch: 'enabled',
  layers,
  terminal: { programs: ['opencode'] },
  sources: (places) => layers(places).sources(),
};

function layers(places: Places): Layers {
  const { paths } = places;
  const inFolder = (folder: string | undefined, scope: Layer['scope']): Layer[] =>
    folder === undefined ? [] : names.map((name) => ({ file: paths.join(folder, name), scope }));
  const managed = places.perPlatform({
    linux: '/etc/opencode',
    darwin: '/Library/Application Support/opencode',
    win32: places.programData('opencode'),
  });
  const beneath = [
    ...places.ofUser([places.xdgConfig('opencode/config.json')], {}),
    ...inFolder(places.xdgConfig('opencode'), 'user'),
    ...places.ofUser([places.movedBy('OPENCODE_CONFIG') ?? []].flat(), {}),
  ];
  const above = [
    ...inFolder(places.home('.opencode'), 'user'),
    ...inFolder(places.movedBy('OPENCODE_CONFIG_DIR'), 'user'),
    ...inFolder(managed, 'managed'),
  ];
  const projects = places.folders.map((open) => {
    const folders = places.upToRepositoryOrTop(open).reverse();
    return ['.', '.opencode'].flatMap((inside) =>
      folders.flatMap((folder) => inFolder(paths.join(folder, inside), 'workspace').map((it) => ({ ...it, folder }))),
    );
  });
  const stacks = [[], ...projects].map((project) => [...beneath, ...project, ...above]);
  return new Layers(places, [['mcp'], ['mcp', 'servers']], stacks);
}
