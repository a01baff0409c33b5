export { Store } from '../../approval/store';
