import type { ManagerName } from '../../launch/package-request';
import { bun } from './bun';
import type { Manager } from './manager';
import { npm } from './npm';
import { pnpm } from './pnpm';
import { uv } from './uv';

export const managers: Readonly<Record<ManagerName, Manager>> = { npm, pnpm, bun, uv };
