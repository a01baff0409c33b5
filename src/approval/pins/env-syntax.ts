export { EnvText, type Variables } from '../../discovery/formats/env';
