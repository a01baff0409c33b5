import * as exec from '../cli/exec';
import { main } from '../cli/main';

void main(new Map([['exec', () => exec]]));
