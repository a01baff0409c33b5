import { main } from '../cli/main';
import * as scan from '../cli/scan';

void main(new Map([['scan', () => scan]]));
